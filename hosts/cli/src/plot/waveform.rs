//! The outline of audio of any length, in bounded memory.

const MAX_COLUMNS: usize = 2048;

#[derive(Default)]
pub struct Waveform {
    pub columns: Vec<Column>,
    pub frames: u64,
    /// Each column spans `1 << shift` frames.
    pub shift: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Column {
    pub low: f32,
    pub high: f32,
    /// The mean square of the two channels, summed over the column's frames.
    pub energy: f64,
}

impl Waveform {
    pub fn extend(&mut self, audio: &[f32]) {
        let mut frames = audio.as_chunks().0;
        while !frames.is_empty() {
            if (self.frames >> self.shift) as usize == MAX_COLUMNS {
                self.columns = self.columns.chunks(2).map(|two| two[0].with(two[1])).collect();
                self.shift += 1;
            }
            let index = (self.frames >> self.shift) as usize;
            self.columns.resize(index + 1, Column::default());
            let room = ((index as u64 + 1) << self.shift) - self.frames;
            let (own, later) = frames.split_at(frames.len().min(room as usize));
            let column = &mut self.columns[index];
            *column = own.iter().map(Column::of_frame).fold(*column, Column::with);
            self.frames += own.len() as u64;
            frames = later;
        }
    }

    pub fn peak(&self) -> f32 {
        self.columns.iter().fold(0.0, |peak, column| column.high.max(-column.low).max(peak))
    }

    pub fn rms(&self, column: &Column) -> f32 {
        (column.energy / (1u64 << self.shift) as f64).sqrt() as f32
    }
}

impl Column {
    fn of_frame(&[left, right]: &[f32; 2]) -> Self {
        let energy = f64::from(left * left + right * right) / 2.0;
        Self { low: left.min(right), high: left.max(right), energy }
    }

    fn with(self, other: Self) -> Self {
        let energy = self.energy + other.energy;
        Self { low: self.low.min(other.low), high: self.high.max(other.high), energy }
    }
}
