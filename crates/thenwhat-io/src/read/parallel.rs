//! Parsing on all threads while reading and merging stay in order.

use rayon::prelude::*;

/// Calls `take` with the result of `work` for each of `items`, in their order.
///
/// While the pool works on one wave of items, this thread takes the results of the wave before
/// and fetches the wave after, so only three waves are ever in memory.
pub(crate) fn in_order<T: Send, U: Send, E: Send>(
    items: impl Iterator<Item = Result<T, E>>,
    work: impl Fn(T) -> Result<U, E> + Sync,
    mut take: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    let mut items = items.fuse().peekable();
    let first = items.next();
    // Small input is not worth waking the pool for.
    let alone = items.peek().is_none() || rayon::current_num_threads() == 1;
    let mut items = first.into_iter().chain(items);
    if alone {
        return items.try_for_each(|item| take(work(item?)?));
    }
    let size = 3 * rayon::current_num_threads();
    let mut wave: Vec<_> = items.by_ref().take(size).collect();
    let mut ready: Vec<Result<U, E>> = Vec::new();
    while !(wave.is_empty() && ready.is_empty()) {
        let mut results = Vec::new();
        wave = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                results = wave.into_par_iter().with_max_len(1).map(|item| work(item?)).collect();
            });
            ready.into_iter().try_for_each(|result| take(result?))?;
            Ok(items.by_ref().take(size).collect())
        })?;
        ready = results;
    }
    Ok(())
}
