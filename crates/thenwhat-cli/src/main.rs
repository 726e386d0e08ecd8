//! The `thenwhat` command.

fn main() -> std::process::ExitCode {
    thenwhat_cli::run(std::env::args_os()).into()
}
