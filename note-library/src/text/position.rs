/// The number of bytes between two cached positions.
const STRIDE: usize = 256;

/// Turns byte offsets into lines and columns in constant time, however long the lines are.
#[derive(Debug)]
pub(super) struct Positions(Vec<(usize, usize)>);

impl Positions {
    pub fn new(text: &str) -> Self {
        let mut positions = vec![(1, 1)];
        for chunk in text.as_bytes().chunks(STRIDE) {
            positions.push(advance(positions[positions.len() - 1], chunk));
        }
        Self(positions)
    }

    pub fn at(&self, text: &str, offset: usize) -> (usize, usize) {
        let chunk = offset / STRIDE;
        advance(self.0[chunk], &text.as_bytes()[chunk * STRIDE..offset])
    }
}

/// Returns the rest of `text` from a line and a column, both numbered from 1.
pub(super) fn from_position(text: &str, line: usize, column: usize) -> &str {
    let earlier: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let mut rest = text[earlier..].chars();
    rest.by_ref().take(column - 1).for_each(drop);
    rest.as_str()
}

fn advance(from: (usize, usize), bytes: &[u8]) -> (usize, usize) {
    bytes.iter().fold(from, |(line, column), byte| match byte {
        b'\n' => (line + 1, 1),
        // A UTF-8 continuation byte does not start a new column.
        0x80..=0xbf => (line, column),
        _ => (line, column + 1),
    })
}
