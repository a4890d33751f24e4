//! Draws the page. From the top, it has the title, sections, bar numbers, lanes, waveform and time
//! axis.

use std::ops::Range;

use super::{
    Plot, lane,
    svg::{LEFT, RIGHT, Svg, shortened},
    waveform::Column,
};

const COLOURS: [&str; 6] = ["#ffb454", "#5ccfe6", "#a6e07a", "#ff8fa3", "#c3a6ff", "#f5e663"];
const SECTIONS_TOP: f64 = 52.0;
const BAR_NUMBERS: f64 = 90.0;
/// The space above each panel, which holds the panel's name.
const GAP: f64 = 28.0;
const WAVEFORM_HEIGHT: f64 = 150.0;

impl Plot {
    pub fn draw(&self, title: &str) -> String {
        let mut svg = Svg::new(self.waveform.frames);
        svg.text("title", LEFT, 34.0, &shortened(title, 80));
        svg.in_colour("#f0f3f8", |svg| {
            draw_legend(svg);
            self.draw_sections(svg);
        });

        let (mut panels, mut top) = (vec![], BAR_NUMBERS + GAP);
        let instruments = self.engine.instruments();
        let lanes = instruments.iter().filter_map(|it| Some((it, self.roll.lanes.get(it.name())?)));
        for ((instrument, rows), colour) in lanes.zip(COLOURS.iter().cycle()) {
            let bottom = svg.in_colour(colour, |svg| lane::draw(svg, instrument, rows, top));
            panels.push(top..bottom);
            top = bottom + GAP;
        }
        let bottom = top + WAVEFORM_HEIGHT;
        svg.in_colour("#b4cbea", |svg| self.draw_waveform(svg, top));
        panels.push(top..bottom);
        self.draw_grid(&mut svg, &panels);
        self.draw_seconds(&mut svg, bottom);
        svg.finish(bottom + 40.0)
    }

    fn draw_sections(&self, svg: &mut Svg) {
        let ends = self.sections.iter().skip(1).map(|(frame, _)| *frame).chain([u64::MAX]);
        for ((start, name), end) in self.sections.iter().zip(ends) {
            let (x, width) = (svg.x(*start), svg.x(end) - svg.x(*start));
            if width >= 3.0 {
                svg.rect("section", [x, SECTIONS_TOP, width - 2.0, 22.0], " rx=\"3\"");
            }
            if width >= 28.0 {
                let name = shortened(name, ((width - 10.0) / 8.0) as usize);
                svg.text("name", x + 6.0, SECTIONS_TOP + 15.5, &name);
            }
        }
    }

    fn draw_grid(&self, svg: &mut Svg, panels: &[Range<f64>]) {
        for (class, frames) in [("bar", &self.bars), ("cycle", &self.cycles)] {
            for (_, x) in self.spaced(svg, frames, 12.0) {
                for panel in panels {
                    svg.rect(class, [x - 0.5, panel.start, 1.0, panel.end - panel.start], "");
                }
            }
        }
        for (index, x) in self.spaced(svg, &self.bars, 44.0) {
            svg.text(
                if index == 0 { "" } else { "middle" },
                x,
                BAR_NUMBERS,
                &(index + 1).to_string(),
            );
        }
        if !self.bars.is_empty() {
            svg.text("end", LEFT - 8.0, BAR_NUMBERS, "bar");
        }
    }

    /// Returns the index and x position of every nth entry of `frames`. The stride is the smallest
    /// power of two that puts them about `gap` apart or more.
    fn spaced(&self, svg: &Svg, frames: &[u64], gap: f64) -> Vec<(usize, f64)> {
        let frames = &frames[..frames.partition_point(|&frame| frame < self.waveform.frames)];
        let [first, .., last] = *frames else {
            return frames.iter().map(|&frame| (0, svg.x(frame))).collect();
        };
        let room = (svg.x(last) - svg.x(first)).max(1.0);
        let stride = ((frames.len() - 1) as f64 * gap / room).ceil() as usize;
        let places = frames.iter().map(|&frame| svg.x(frame)).enumerate();
        places.step_by(stride.next_power_of_two()).collect()
    }

    fn draw_waveform(&self, svg: &mut Svg, top: f64) {
        let wave = &self.waveform;
        let (peak, middle) = (wave.peak(), top + WAVEFORM_HEIGHT / 2.0);
        svg.text("name", LEFT, top - 7.0, "mix");
        svg.rect("panel", [LEFT, top, RIGHT - LEFT, WAVEFORM_HEIGHT], "");
        if peak == 0.0 {
            return svg.text("key", LEFT - 8.0, middle, "silent");
        }
        svg.text("key", LEFT - 8.0, top + 10.0, &format!("peak {:.1} dBFS", 20.0 * peak.log10()));
        let y = |level: f32| middle - f64::from(level / peak) * (WAVEFORM_HEIGHT / 2.0 - 6.0);
        let mut outline = |class, levels: &dyn Fn(&Column) -> (f32, f32)| {
            let xs = (0..).map(|index: u64| svg.x(index << wave.shift));
            let edges: Vec<_> = xs.zip(wave.columns.iter().map(levels)).collect();
            let upper = edges.iter().map(|&(x, (_, high))| (x, y(high)));
            svg.polygon(class, upper.chain(edges.iter().rev().map(|&(x, (low, _))| (x, y(low)))));
        };
        outline("peak", &|it| (it.low, it.high));
        outline("rms", &|it| ((-wave.rms(it)).max(it.low), wave.rms(it).min(it.high)));
    }

    fn draw_seconds(&self, svg: &mut Svg, top: f64) {
        let rate = f64::from(self.engine.stats().rate);
        let seconds = self.waveform.frames as f64 / rate;
        let steps =
            [0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 7200.0];
        let step = steps.into_iter().find(|step| seconds / step <= 20.0).unwrap_or(43_200.0);
        for time in (0..).map(|index| f64::from(index) * step).take_while(|&at| at <= seconds) {
            let x = svg.x((time * rate) as u64);
            let label = match time as u64 {
                _ if step < 1.0 => format!("{time:.1} s"),
                whole if seconds < 60.0 => format!("{whole} s"),
                whole if seconds < 3600.0 => format!("{}:{:02}", whole / 60, whole % 60),
                whole => format!("{}:{:02}:00", whole / 3600, whole / 60 % 60),
            };
            svg.rect("cycle", [x - 0.5, top, 1.0, 5.0], "");
            svg.text("middle", x, top + 19.0, &label);
        }
    }
}

fn draw_legend(svg: &mut Svg) {
    svg.text("end", RIGHT - 124.0, 33.0, "velocity 0");
    for step in 0..5u8 {
        let area = [RIGHT - 116.0 + 21.0 * f64::from(step), 24.0, 19.0, 10.0];
        lane::note(svg, area, f32::from(step) / 4.0);
    }
    svg.text("end", RIGHT, 33.0, "1");
}
