//! Listing the set bits of many masks without a branch, since how many each has is unpredictable.

/// The places of each byte's set bits.
static PLACES: [[u16; 8]; 256] = {
    let mut places = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut count) = (byte, 0);
        while bits != 0 {
            places[byte][count] = usize::trailing_zeros(bits) as u16;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    places
};

/// How many picks a list holds, and how many items it tells apart.
pub const ROOM: usize = 2048;

/// A list of items, each with one bit of its mask. Picks beyond [`ROOM`] are dropped.
pub struct Picks {
    /// Each is 32 times an item, plus a bit. Eight are written at a time, which may run past the room.
    picks: [u16; ROOM + 40],
}

impl Picks {
    pub const fn new() -> Self {
        Self {
            picks: [0; ROOM + 40],
        }
    }

    /// Yields an item's place in `masks` and a bit, for each bit set in the low `BYTES` bytes of each mask.
    #[inline(always)]
    pub fn list<const BYTES: usize>(
        &mut self,
        masks: &[u32],
    ) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let mut count = 0;
        for (item, mask) in masks.iter().enumerate() {
            for (place, &byte) in mask.to_le_bytes()[..BYTES].iter().enumerate() {
                let base = (32 * item + 8 * place) as u16;
                let picks = PLACES[usize::from(byte)].map(|bit| base | bit);
                self.picks[count..count + 8].copy_from_slice(&picks);
                count += byte.count_ones() as usize;
            }
            count = count.min(ROOM);
        }
        let picks = self.picks[..count].iter();
        picks.map(|&pick| (usize::from(pick / 32), usize::from(pick % 32)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_bit_is_listed_in_order_until_the_room_is_full() {
        for items in [0, 1, 50, ROOM as u32] {
            let masks: Vec<u32> = (0..items)
                .map(|item| item.wrapping_mul(0x9e37_79b9))
                .collect();
            let all = (0..masks.len()).flat_map(|item| (0..32).map(move |bit| (item, bit)));
            let set = all.filter(|&(item, bit)| masks[item] >> bit & 1 == 1);
            assert!(Picks::new().list::<4>(&masks).eq(set.take(ROOM)));
        }
    }
}
