// rust.c names the lines of this file.
#![no_std]

#[no_mangle]
pub extern "C" fn risk(choice: u32, n: usize, values: &mut [usize; 4]) {
    values[0] = match choice {
        0 => values[n],
        1 => values[1] / (n - 9),
        2 => values[..n].iter().sum(),
        3 => values.iter().position(|&value| value == n).unwrap(),
        4 => n.checked_sub(10).expect("too few"),
        5 => panic!("{} is unlucky", n),
        _ => {
            assert_eq!(n, 2);
            values[n] * values[3]
        }
    };
}
