use loop_core::{
    Error,
    hands::{Button, Face, Pad, Rebound, Surface, Surfaces, VelocityCurve},
};

use crate::hands::{STICK, UNTURNED, scene, snare};

fn refusal(surface: impl Into<Surface>) -> Option<String> {
    Surfaces::default().add(surface).err().map(|error| error.to_string())
}

#[test]
fn each_setting_may_reach_the_ends_of_its_range_and_no_further() {
    type Make = fn(f32) -> Surface;
    fn curved(curve: VelocityCurve) -> Surface {
        Pad { curve, ..snare() }.into()
    }
    fn bouncing(rebound: Rebound) -> Surface {
        Pad { rebound: Some(rebound), ..snare() }.into()
    }
    let settings: [(f32, f32, Make); 9] = [
        (0.01, 100.0, |full_speed| curved(VelocityCurve { full_speed, ..snare().curve })),
        (0.01, 10.0, |exponent| curved(VelocityCurve { exponent, ..snare().curve })),
        (0.0, 1.0, |floor| curved(VelocityCurve { floor, ..snare().curve })),
        (0.01, 1.0, |first_gap| bouncing(Rebound { first_gap, ..Rebound::default() })),
        (0.0, 0.9, |liveliness| bouncing(Rebound { liveliness, ..Rebound::default() })),
        (0.004, 1.0, |travel| Button { travel, ..Button::new(snare().face) }.into()),
        (1e-4, 1e3, |radius| Pad::new(Face::disc(radius)).into()),
        (0.5, 2.0, |w| Pad::new(snare().face.turned([0.0, 0.0, 0.0, w])).into()),
        (-1e6, 1e6, |z| Pad::new(snare().face.at([0.0, 0.0, z])).into()),
    ];
    for (min, max, make) in settings {
        assert_eq!([min, max].map(|end| refusal(make(end))), [None, None]);
        for bad in [min.next_down(), max.next_up(), f32::NAN] {
            assert!(refusal(make(bad)).is_some(), "{:?}", make(bad));
        }
    }
}

#[test]
fn a_refusal_gives_the_numbers_as_they_were_written() {
    let button = Button { travel: 1.2, ..Button::new(snare().face) };
    assert_eq!(refusal(button).unwrap(), "a button's travel must be from 0.004 to 1, not 1.2");
}

#[test]
fn a_sticks_time_may_be_negative_but_it_and_its_position_must_be_numbers() {
    let (mut surfaces, _) = scene(snare());
    assert!(surfaces.move_stick(STICK, [0.0; 3], -5.0).is_ok());
    assert!(surfaces.move_stick(STICK, [f32::NAN, 0.0, 0.0], 0.0).is_err());
    assert!(surfaces.move_stick(STICK, [0.0; 3], f64::NAN).is_err());
}

#[test]
fn a_surface_cannot_be_moved_to_no_orientation_or_once_it_is_removed() {
    let (mut surfaces, id) = scene(snare());
    assert!(surfaces.move_surface(id, [0.0; 3], [0.0; 4]).is_err());
    surfaces.remove(id);
    assert_eq!(surfaces.move_surface(id, [0.0; 3], UNTURNED), Err(Error::NoSurface));
}
