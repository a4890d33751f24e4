//! Files each opcode under its header, and links each header to the one that encloses it.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    controllers::Controllers,
    lexer::Token,
    opcode::{Opcode, Value},
    report::Report,
};
use crate::{Place, Problem};

const MAX_REGIONS: usize = 20_000;
/// The most opcodes under one header. Every region inherits them, so this bounds its cost.
const MAX_OPCODES: usize = 512;

/// The headers that nest, from the outermost.
const LEVELS: [&str; 4] = ["global", "master", "group", "region"];
const OTHER_HEADERS: [&str; 4] = ["control", "curve", "effect", "midi"];
const CONTROL_OPCODES: [&str; 5] =
    ["default_path", "note_offset", "octave_offset", "set_cc", "set_hdcc"];
const CURVE_OPCODES: [&str; 2] = ["curve_index", "v"];

/// The opcodes that are short for others, with the factor that converts the value.
const SHORTHANDS: [(&str, &[&str], f64); 5] = [
    ("key", &["lokey", "hikey", "pitch_keycenter"], 1.0),
    ("sw_last", &["sw_lolast", "sw_hilast"], 1.0),
    ("set_hdcc", &["set_cc"], 127.0),
    ("lohdcc", &["locc"], 127.0),
    ("hihdcc", &["hicc"], 127.0),
];

/// A header, with the opcodes that are written under it.
pub struct Header {
    name: String,
    pub place: Place,
    /// The header's position among all the file's headers.
    pub index: usize,
    pub opcodes: BTreeMap<Opcode, Value>,
    pub outer: Option<Rc<Header>>,
    /// The settings of the last `<control>` before this header.
    pub control: Control,
}

/// The settings of `<control>` that apply to the regions after it.
#[derive(Clone, Default)]
pub struct Control {
    pub default_path: Rc<str>,
    note_offset: i32,
    octave_offset: i32,
}

impl Control {
    /// Returns the key that a written key stands for. In SFZ -1 means no key, so it is not moved.
    pub fn shift(&self, key: f64) -> i32 {
        if key < 0.0 { -1 } else { key as i32 + self.note_offset + 12 * self.octave_offset }
    }
}

pub struct Parser<'a> {
    report: &'a mut Report,
    current: Option<Header>,
    /// The innermost `<global>`, `<master>` or `<group>` that a new region would be in.
    enclosing: Option<Rc<Header>>,
    headers: usize,
    regions: Vec<Header>,
    control: Control,
    controllers: Controllers,
    default_switch: Option<i32>,
}

impl<'a> Parser<'a> {
    pub fn new(report: &'a mut Report) -> Self {
        let (current, enclosing, regions, control, controllers) = Default::default();
        Self {
            report,
            current,
            enclosing,
            headers: 0,
            regions,
            control,
            controllers,
            default_switch: None,
        }
    }

    pub fn take(&mut self, token: Token<'_>) -> Result<(), Problem> {
        match token {
            Token::Header(name, place) => return self.open(name.to_lowercase(), place()),
            Token::Opcode(name, value, place) => {
                return self.add(&name.to_lowercase(), value, place);
            }
            Token::Typo(cause, place) => self.report.warn(place, cause),
        }
        Ok(())
    }

    /// Returns the regions, the controllers, and the last `sw_default`, which holds for them all.
    pub fn finish(mut self) -> (Vec<Header>, Controllers, Option<i32>) {
        self.close();
        (self.regions, self.controllers, self.default_switch)
    }

    fn open(&mut self, name: String, place: Place) -> Result<(), Problem> {
        self.close();
        if name == "region" && self.regions.len() == MAX_REGIONS {
            return Err(Problem::at(place, format!("over the limit of {MAX_REGIONS} regions")));
        }
        if name == "control" {
            self.control.default_path = Rc::default();
        } else if let Some(level) = level_of(&name) {
            while let Some(ended) = self.enclosing.take_if(|it| level_of(&it.name) >= Some(level)) {
                self.enclosing = ended.outer.clone();
            }
        } else if !is_known(&name) {
            let cause = format!("\"<{name}>\" is an unknown header, so its opcodes are skipped");
            self.report.warn(&|| place.clone(), cause);
        }
        self.headers += 1;
        let (outer, control) = (self.enclosing.clone(), self.control.clone());
        let (index, opcodes) = (self.headers, BTreeMap::new());
        self.current = Some(Header { name, place, index, opcodes, outer, control });
        Ok(())
    }

    fn close(&mut self) {
        let Some(header) = self.current.take() else { return };
        match header.name.as_str() {
            "control" => self.apply_control(&header),
            "curve" => self.controllers.add_curve(&header.opcodes),
            "region" => self.regions.push(header),
            name if level_of(name).is_some() => self.enclosing = Some(header.into()),
            _ => {}
        }
    }

    fn apply_control(&mut self, header: &Header) {
        for (opcode, value) in &header.opcodes {
            match (opcode.name, value) {
                ("default_path", Value::Path(path)) => self.control.default_path = path.clone(),
                ("note_offset", &Value::Number(keys)) => self.control.note_offset = keys as i32,
                ("octave_offset", &Value::Number(by)) => self.control.octave_offset = by as i32,
                (_, &Value::Number(to)) => self.controllers.set_default(opcode.numbers[0], to),
                _ => {}
            }
        }
    }

    fn add(&mut self, name: &str, text: &str, place: &dyn Fn() -> Place) -> Result<(), Problem> {
        // An unknown header has had its warning, and its opcodes are not at fault.
        if self.current.as_ref().is_some_and(|header| !is_known(&header.name)) {
            return Ok(());
        }
        let opcode = Opcode::parse(name);
        let found = self.current.as_mut().zip(opcode).filter(|(header, it)| header.takes(*it));
        let Some((header, opcode)) = found else {
            self.report.skip_opcode(name, place);
            return Ok(());
        };
        let value = match opcode.read(text) {
            Ok((value, "")) => value,
            Ok((value, rest)) => {
                let read = text.strip_suffix(rest).unwrap_or(text);
                let cause = format!("\"{name}={text}\" is read as \"{name}={read}\"");
                self.report.warn(place, cause);
                value
            }
            Err(cause) => {
                self.report.warn(place, format_args!("\"{name}={text}\" is skipped: {cause}"));
                return Ok(());
            }
        };
        self.controllers.note_use(opcode);
        if opcode.name == "sw_default" {
            self.default_switch = value.number().map(|key| self.control.shift(key));
        }
        header.insert(opcode, value);
        if header.opcodes.len() > MAX_OPCODES {
            let cause = format!("over the limit of {MAX_OPCODES} opcodes under one header");
            return Err(Problem::at(place(), cause));
        }
        Ok(())
    }
}

impl Header {
    /// Returns whether an opcode means anything under this header.
    fn takes(&self, opcode: Opcode) -> bool {
        let is_control = CONTROL_OPCODES.contains(&opcode.name);
        match self.name.as_str() {
            "control" if opcode.from.is_none() => is_control,
            "curve" if opcode.from.is_none() => CURVE_OPCODES.contains(&opcode.name),
            name => {
                level_of(name).is_some() && !is_control && !CURVE_OPCODES.contains(&opcode.name)
            }
        }
    }

    fn insert(&mut self, opcode: Opcode, value: Value) {
        // `off_time` implies `off_mode=time`.
        if opcode.name == "off_time" {
            self.opcodes.insert(Opcode::plain("off_mode", [1, 1]), Value::Word("time"));
        }
        match (SHORTHANDS.iter().find(|it| it.0 == opcode.name), value) {
            (Some(&(_, names, factor)), Value::Number(number)) => self.opcodes.extend(
                names
                    .iter()
                    .map(|&name| (Opcode { name, ..opcode }, Value::Number(number * factor))),
            ),
            (_, value) => _ = self.opcodes.insert(opcode, value),
        }
    }
}

fn level_of(header: &str) -> Option<usize> {
    LEVELS.iter().position(|level| *level == header)
}

fn is_known(header: &str) -> bool {
    level_of(header).is_some() || OTHER_HEADERS.contains(&header)
}
