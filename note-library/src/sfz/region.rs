//! Gathers the opcodes that a region has or inherits, and looks up their values.

use std::{collections::BTreeMap, iter::successors};

use super::{
    controllers::{Controllers, source_of},
    opcode::{Kind, Opcode, Source, Value},
    parser::Header,
    report::Report,
};
use crate::Curve;

/// A region's opcodes, in SFZ's own units.
pub struct Region<'a> {
    pub header: &'a Header,
    pub controllers: &'a Controllers,
    opcodes: BTreeMap<Opcode, Value>,
}

impl<'a> Region<'a> {
    pub fn new(header: &'a Header, controllers: &'a Controllers, report: &mut Report) -> Self {
        let mut region =
            Self { header, controllers, opcodes: controllers.standard_opcodes().collect() };
        for header in region.headers().collect::<Vec<_>>().into_iter().rev() {
            region.opcodes.extend(header.opcodes.iter().map(|(it, value)| (*it, value.clone())));
        }
        region.fix_controllers(report);
        region
    }

    /// Returns the region's own header, and then those around it.
    pub fn headers(&self) -> impl Iterator<Item = &'a Header> + use<'a> {
        successors(Some(self.header), |header| header.outer.as_deref())
    }

    pub fn value(&self, name: &'static str) -> Option<&Value> {
        self.opcodes.get(&Opcode::plain(name, [1, 1]))
    }

    /// Returns a number if it is written.
    pub fn written(&self, name: &'static str) -> Option<f64> {
        self.written_in(1, name)
    }

    /// Returns a number of the filter, LFO, envelope or controller `part`, if it is written.
    pub fn written_in(&self, part: u16, name: &'static str) -> Option<f64> {
        self.opcodes.get(&Opcode::plain(name, [part, 1]))?.number()
    }

    /// Returns a number, or its default.
    pub fn number(&self, name: &'static str) -> f64 {
        self.number_in(1, name)
    }

    pub fn number_in(&self, part: u16, name: &'static str) -> f64 {
        self.number_of(Opcode::plain(name, [part, 1]))
    }

    /// Returns an opcode's number or its default. The default of a depth is 0.
    pub fn number_of(&self, opcode: Opcode) -> f64 {
        self.opcodes.get(&opcode).and_then(Value::number).unwrap_or_else(|| {
            match opcode.spec().kind {
                Kind::Number { default, .. } if opcode.from.is_none() => default,
                _ => 0.0,
            }
        })
    }

    /// Returns a word of the filter `part`, or its default. Other words have the part 1.
    pub fn word_in(&self, part: u16, name: &'static str) -> &'static str {
        let opcode = Opcode::plain(name, [part, 1]);
        match (self.opcodes.get(&opcode), opcode.spec().kind) {
            (Some(&Value::Word(word)), _) | (_, Kind::Word(&[word, ..])) => word,
            _ => "",
        }
    }

    pub fn word(&self, name: &'static str) -> &'static str {
        self.word_in(1, name)
    }

    /// Returns a key if it is written. It may lie outside MIDI's keys.
    pub fn key(&self, name: &'static str) -> Option<i32> {
        self.written(name).map(|key| self.header.control.shift(key))
    }

    /// Returns the key from which some tracking is measured.
    pub fn center(&self, part: u16, name: &'static str) -> i32 {
        self.header.control.shift(self.written_in(part, name).unwrap_or(60.0))
    }

    /// Returns the numbers and the value of each opcode that has this name and no modulation.
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = ([u16; 2], f64)> {
        let named = self.opcodes.range(Opcode::plain(name, [0, 0])..);
        let plain =
            named.take_while(move |(it, _)| it.name == name).filter(|(it, _)| it.from.is_none());
        plain.filter_map(|(opcode, value)| Some((opcode.numbers, value.number()?)))
    }

    /// Returns each opcode that is the depth of a modulation, with that depth.
    pub fn depths(&self) -> impl Iterator<Item = (Opcode, f64)> {
        let depths = self.opcodes.iter().filter(|(it, _)| it.from.is_some() && !it.is_curve);
        depths.filter_map(|(opcode, value)| Some((*opcode, value.number()?)))
    }

    /// Returns the curve on an opcode's controller.
    pub fn curve(&self, opcode: Opcode) -> Curve {
        let index = self.number_of(Opcode { is_curve: true, ..opcode }) as u16;
        opcode.controller().map_or(Curve::Linear, |number| self.controllers.curve(index, number))
    }

    /// Replaces each controller that a zone could not follow with the effect that it has at its
    /// default, so that the region at least starts out right.
    fn fix_controllers(&mut self, report: &mut Report) {
        let fixed =
            self.depths().filter_map(|(it, depth)| Some((it, depth, fixed_controller(it)?)));
        for (opcode, depth, controller) in fixed.collect::<Vec<_>>() {
            let position = self.controllers.default_of(controller) / 127.0;
            let amount = depth * f64::from(self.curve(opcode).at(position as f32));
            let base = opcode.without_last_source();
            let value = match (base.name, base.from) {
                ("amplitude", None) => self.number_of(base) * amount / 100.0,
                _ => self.number_of(base) + amount,
            };
            let value = match base.spec().kind {
                Kind::Number { least, greatest, .. } if base.from.is_none() => {
                    value.clamp(least, greatest)
                }
                _ => value,
            };
            self.opcodes.remove(&opcode);
            self.opcodes.insert(base, Value::Number(value));
            report.fix_controller(controller);
        }
    }
}

/// Returns an opcode's controller, if a zone could not follow it.
fn fixed_controller(opcode: Opcode) -> Option<u16> {
    // The depths of an envelope add up, but two modulations of a zone's gain would multiply.
    let scales_envelope =
        opcode.name == "amplitude" && matches!(opcode.from, Some(Source::Envelope(_)));
    opcode.controller().filter(|&number| {
        source_of(number).is_none() || opcode.spec().target.is_none() || scales_envelope
    })
}
