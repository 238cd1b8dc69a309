// A kernel in stable Rust, which spelling.c runs. Its bounds checks hold on every device: a panic
// fails the launch, with its place in this file.
//
//   rustc -O --edition=2021 --crate-type=lib --emit=llvm-ir distance.rs
#![no_std]

extern "C" {
    fn kiln_global_id(dimension: u32) -> usize;
}

const MAX_LETTERS: usize = 15;

#[repr(C)]
pub struct Word {
    length: u8,
    letters: [u8; MAX_LETTERS],
}

impl Word {
    fn letters(&self) -> &[u8] {
        &self.letters[..usize::from(self.length)]
    }
}

/// The fewest insertions, deletions and replacements that turn `a` into `b`.
fn edit_distance(a: &[u8], b: &[u8]) -> u32 {
    let mut row: [u32; MAX_LETTERS + 1] = core::array::from_fn(|j| j as u32);
    for from in a {
        let mut diagonal = row[0];
        row[0] += 1;
        for (j, to) in b.iter().enumerate() {
            let replaced = diagonal + u32::from(from != to);
            diagonal = row[j + 1];
            row[j + 1] = replaced.min(row[j].min(diagonal) + 1);
        }
    }
    row[b.len()]
}

/// # Safety
/// `words` and `distances` must have an element for each work-item.
#[no_mangle]
pub unsafe extern "C" fn measure(query: &Word, words: *const Word, distances: *mut u32) {
    let i = kiln_global_id(0);
    *distances.add(i) = edit_distance(query.letters(), (*words.add(i)).letters());
}
