//! Where each sticker lies in space. The turns and the pieces follow from that.
//!
//! The cube spans -3 to 3 on each axis: x points right, y up and z to the front.
//! A sticker is numbered `9 * face + 3 * row + column`.

use std::array::from_fn;
use std::sync::LazyLock;

use super::Face;

type Vector = [i8; 3];

/// For each face: the way out of the cube, along a row of the net, and down a column.
const AXES: [[Vector; 3]; 6] = [
    [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
    [[0, 0, 1], [1, 0, 0], [0, -1, 0]],
    [[-1, 0, 0], [0, 0, 1], [0, -1, 0]],
    [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
    [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
    [[0, -1, 0], [1, 0, 0], [0, 0, -1]],
];

fn dot(left: Vector, right: Vector) -> i8 {
    (0..3).map(|axis| left[axis] * right[axis]).sum()
}

fn position(sticker: usize) -> Vector {
    let [out, along, down] = AXES[sticker / 9];
    let (row, column) = ((sticker % 9 / 3) as i8 - 1, (sticker % 3) as i8 - 1);
    from_fn(|axis| 3 * out[axis] + 2 * (column * along[axis] + row * down[axis]))
}

/// `point` after a quarter turn about `pivot`, clockwise as seen from the pivot's tip.
fn rotate(point: Vector, pivot: Vector) -> Vector {
    from_fn(|axis| {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        pivot[axis] * dot(point, pivot) + point[next] * pivot[last] - point[last] * pivot[next]
    })
}

/// Each sticker that a clockwise turn of `face` carries, and where to.
pub(super) fn clockwise_trips(face: Face) -> &'static [(usize, usize)] {
    static TRIPS: LazyLock<[Vec<(usize, usize)>; 6]> = LazyLock::new(|| {
        AXES.map(|[out, ..]| {
            let layer = || (0..54).filter(move |&sticker| dot(position(sticker), out) >= 2);
            layer()
                .flat_map(|from| layer().map(move |to| (from, to)))
                .filter(|&(from, to)| rotate(position(from), out) == position(to))
                .collect()
        })
    });
    &TRIPS[face as usize]
}

/// The stickers of the piece where `faces` meet, one for each of them.
pub(super) fn stickers_between<const SIDES: usize>(faces: [Face; SIDES]) -> [usize; SIDES] {
    let towards: Vector =
        from_fn(|axis| faces.iter().map(|&face| AXES[face as usize][0][axis]).sum());
    faces.map(|face| {
        let [_, along, down] = AXES[face as usize];
        9 * face as usize + (4 + 3 * dot(towards, down) + dot(towards, along)) as usize
    })
}
