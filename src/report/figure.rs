//! Numbers as people read them.

/// `value` to about `digits` significant digits, but never rounded within its whole part.
pub(crate) fn figure(value: f64, digits: i32) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let magnitude = value.abs().log10().floor() as i32;
    if !(-6..15).contains(&magnitude) {
        return format!("{value:.*e}", (digits - 1) as usize);
    }
    let text = format!("{value:.*}", (digits - 1 - magnitude).max(0) as usize);
    match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_their_whole_part_and_drop_idle_zeros() {
        let values = [0.0, -0.0, 0.012345, 2.5, 100.0, -1234567.8, 9.9996, 1.5e20];
        let shown = [
            "0", "0", "0.0123", "2.5", "100", "-1234568", "10", "1.50e20",
        ];
        assert_eq!(values.map(|value| figure(value, 3)), shown);
    }
}
