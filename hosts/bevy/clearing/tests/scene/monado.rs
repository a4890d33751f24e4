//! Scripted controllers, through the remote driver of Monado 25.

use std::{
    array, env,
    io::{Read, Write},
    net::TcpStream,
    process::Command,
};

use crate::clearing::{Clearing, PROGRAM, numbers};

/// Offsets in a hand's block of the driver's state.
const POSITION: usize = 16;
const ACTIVE: usize = 105;

/// A hand. Its value is the offset of that hand's block in the driver's state.
#[derive(Clone, Copy)]
pub enum Hand {
    Left = 136,
    Right = 256,
}

pub struct Monado {
    socket: TcpStream,
    state: [u8; 376],
}

fn from_script(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run scripts/test-scene"))
}

/// Returns a command that runs the scene with the libraries that Monado was built with.
pub fn program() -> Command {
    let mut program = Command::new(from_script("MONADO_ROOT") + "/launch");
    program.arg(PROGRAM).env("VK_ICD_FILENAMES", from_script("MONADO_ICD"));
    program
}

impl Monado {
    pub fn connect() -> Self {
        let port: u16 = from_script("MONADO_PORT").parse().unwrap();
        let mut socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
        socket.set_nodelay(true).unwrap();
        let mut state = [0; 376];
        socket.read_exact(&mut state).unwrap();
        let mut monado = Self { socket, state };
        // Start with both hands overhead, clear of every surface.
        monado.place(Hand::Left, [-0.3, 2.0, 0.0]);
        monado.place(Hand::Right, [0.3, 2.0, 0.0]);
        monado
    }

    /// Brings a stick's tip in front of a surface, then 3 cm through it and out again.
    pub fn tap(&mut self, clearing: &mut Clearing, hand: Hand, name: &str) {
        let surface = clearing.surface(name);
        let (side, start) = match hand {
            Hand::Left => ("tip left", [-0.3, 2.0, 0.0]),
            Hand::Right => ("tip right", [0.3, 2.0, 0.0]),
        };
        let tip: [f32; 3] = numbers(&clearing.next(side));
        for height in [0.3, 0.1, -0.03, 0.1] {
            let target = |axis: usize| surface.centre[axis] + surface.front[axis] * height;
            self.place(hand, array::from_fn(|axis| start[axis] + target(axis) - tip[axis]));
            clearing.wait_frames(2);
        }
    }

    fn place(&mut self, hand: Hand, position: [f32; 3]) {
        let block = &mut self.state[hand as usize..];
        block[POSITION..][..12].copy_from_slice(position.map(f32::to_le_bytes).as_flattened());
        block[ACTIVE] = 1;
        self.socket.write_all(&self.state).unwrap();
    }
}
