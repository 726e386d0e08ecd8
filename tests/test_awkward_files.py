"""Every call in ../shared/cases/cases.json gives its stated answer."""

import json


def test_each_awkward_file_gives_its_stated_answer(cli, shared):
    folder = shared / "cases"
    for case in json.loads((folder / "cases.json").read_text()):
        expected = case["expect"]
        done = cli.run(*case["args"], status=expected.get("exit", 0), cwd=folder)
        if "exit" in expected:
            assert all(text in done.stderr for text in expected["stderr_has"]), case["name"]
        else:
            answer = json.loads(done.stdout)
            assert {key: answer[key] for key in expected} == expected, case["name"]
