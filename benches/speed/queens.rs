//! The n queens problem as a one-off program counts it: row by row, with the attacked cells as bitmasks.

pub fn solutions(n: u32) -> u64 {
    completions((1 << n) - 1, 0, 0)
}

/// `rising` and `falling` are the cells of the next row that the two diagonals attack.
fn completions(free_columns: u32, rising: u32, falling: u32) -> u64 {
    if free_columns == 0 {
        return 1;
    }
    let mut open = free_columns & !rising & !falling;
    let mut count = 0;
    while open != 0 {
        let queen = open & open.wrapping_neg();
        open -= queen;
        count += completions(free_columns - queen, (rising | queen) << 1, (falling | queen) >> 1);
    }
    count
}
