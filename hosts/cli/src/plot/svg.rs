//! The shapes of a plot, and its time axis.

pub const WIDTH: f64 = 1600.0;
/// The x positions of the ends of the time axis.
pub const LEFT: f64 = 130.0;
pub const RIGHT: f64 = WIDTH - 30.0;

const STYLE: &str = "\
text{font-family:Helvetica,Arial,sans-serif;font-size:11px;fill:#9aa4b5}\
.title{font-size:20px;font-weight:bold;fill:#f0f3f8}\
.name{font-size:13px;font-weight:bold;fill:currentColor}\
.key{font-size:10px;text-anchor:end}.end{text-anchor:end}.middle{text-anchor:middle}\
.page{fill:#12151c}.panel{fill:#1d222d}.shade{fill:#181c26}.section{fill:#2c3547}\
.bar{fill:#fff;opacity:.1}.cycle{fill:#fff;opacity:.45}.note{fill:currentColor}\
.peak{fill:#5c7699}.rms{fill:#b4cbea}";

pub struct Svg {
    body: String,
    /// The length of the time axis, in frames.
    frames: u64,
}

impl Svg {
    pub fn new(frames: u64) -> Self {
        Self { body: String::new(), frames: frames.max(1) }
    }

    pub fn x(&self, frame: u64) -> f64 {
        LEFT + (RIGHT - LEFT) * frame.min(self.frames) as f64 / self.frames as f64
    }

    pub fn rect(&mut self, class: &str, [x, y, width, height]: [f64; 4], more: &str) {
        self.body += &format!(
            "<rect class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" \
             height=\"{height:.1}\"{more}/>\n"
        );
    }

    pub fn polygon(&mut self, class: &str, points: impl Iterator<Item = (f64, f64)>) {
        let points: String = points.map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        self.body += &format!("<polygon class=\"{class}\" points=\"{points}\"/>\n");
    }

    pub fn text(&mut self, class: &str, x: f64, y: f64, text: &str) {
        // XML cannot represent these characters.
        let text =
            text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.body += &format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\">{text}</text>\n");
    }

    /// Runs `draw` inside a group that sets the colour of its names and notes.
    pub fn in_colour<T>(&mut self, colour: &str, draw: impl FnOnce(&mut Self) -> T) -> T {
        self.body += &format!("<g color=\"{colour}\">\n");
        let result = draw(self);
        self.body += "</g>\n";
        result
    }

    pub fn finish(self, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {WIDTH} {height:.0}\">\n<style>{STYLE}</style>\n\
             <rect class=\"page\" width=\"100%\" height=\"100%\"/>\n{}</svg>\n",
            self.body
        )
    }
}

pub fn shortened(text: &str, chars: usize) -> String {
    match text.chars().nth(chars) {
        None => text.into(),
        Some(_) => text.chars().take(chars.saturating_sub(1)).chain(['…']).collect(),
    }
}
