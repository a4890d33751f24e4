use super::*;

struct Transpose<'a>(&'a [Group; MAX_LANES], &'a mut [Group; MAX_LANES]);

impl Task for Transpose<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        kernel.transpose(|row| self.0[row], |column, group| self.1[column] = group);
    }
}

#[test]
fn every_kernel_transposes_a_square() {
    let square = |at: fn(usize, usize) -> usize| -> [Group; MAX_LANES] {
        std::array::from_fn(|row| std::array::from_fn(|column| at(row, column) as f32))
    };
    for (set, _) in InstructionSet::available() {
        let mut columns = [[0.0; _]; _];
        set.run(Transpose(&square(|row, column| 100 * row + column), &mut columns));
        assert_eq!(columns, square(|row, column| 100 * column + row), "{set:?}");
    }
}
