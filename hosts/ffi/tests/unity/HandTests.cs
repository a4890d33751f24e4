using System;
using System.Linq;
using Loopwood;
using UnityEditor;
using UnityEngine;
using UnityEngine.Audio;

/// Surfaces and sticks.
sealed class HandTests : Test
{
    public void TheSamplePlaysAndRecordsWithNoScript()
    {
        var drums = Prefabs.Instantiate(AudioMixer.Package, "Samples~/Drums/Drums.prefab", typeof(Engine).Assembly);
        GameObject tip = Prefabs.Instantiate(AudioMixer.Package, "Samples~/Drums/Stick.prefab", typeof(Engine).Assembly)["Tip"];
        Load();
        string heard = "";
        drums["Kit"].transform.GetComponent<LoopwoodInstrument>().noteStarted.AddListener((key, _) => heard += key + " ");
        void Touch(string name)
        {
            CatchUp();
            Move(tip.transform, drums[name].transform.position, 0.03f, 0.03f, 0.03f, 0.01f, -0.01f, 0.01f, 0.03f);
            for (int block = 0; block < 70; block++) Mix(0.01);
        }
        Touch("Record");
        foreach (string pad in new[] { "Kick", "Snare", "Hi-hat" }) Touch(pad);
        Mix(4);
        HearAll();
        Check(heard == "36 38 42 36 38 42 ", "the three strokes are replayed: " + heard);
        Touch("Metronome");
        Touch("Play");
        Touch("Undo");
        LooperState state = output.Engine.Looper.State;
        Check(state.Metronome && state.Transport == Transport.Paused && state.CanRedo, "each button acts");
    }

    public void ATiltedPadIsStruckFromItsFrontWithItsCurve()
    {
        var pad = Add<LoopwoodPad>(new Vector3(0, 0, 1), Add<LoopwoodInstrument>());
        var stick = Add<LoopwoodStick>(new Vector3(0, 0, 0.9f));
        // A quarter turn about -X makes the pad face Unity's -Z.
        pad.transform.rotation = new Quaternion(-(float)Math.Sqrt(0.5), 0, 0, (float)Math.Sqrt(0.5));
        pad.curve = new VelocityCurve { fullSpeed = 3.6f, exponent = 1, floor = 0 };
        float velocity = 0;
        pad.touched.AddListener(it => velocity += it);
        Load();
        for (int frame = 0; frame < 12; frame++) Move(stick, new Vector3(0, 0, 0.91f + 0.02f * frame), 0);
        Check(Math.Abs(velocity - 0.5) < 0.01, "1.8 m/s is half the full speed: " + velocity);
        Check(Level(Mix(0.5)) > 0.001, "the snare sounds");

        pad.Send("OnDrawGizmos");
        Check(Gizmos.Points.Count(it => Math.Abs((it - new Vector3(0, 0, 1)).magnitude - 0.18) < 1e-5) == 64, "its rim");
        Check(Gizmos.Points.Contains(new Vector3(0, 0, 0.95f)), "the gizmo points to its front");
    }

    public void AKeyHoldsItsNoteUntilTheStickIsLost()
    {
        var keys = Add<LoopwoodInstrument>();
        keys.preset = "triangle";
        keys.instrumentName = "the \"grand\" \\ flûte";
        var (key, stick) = (Add<LoopwoodKey>(parent: keys), Add<LoopwoodStick>(new Vector3(0, 0.02f, 0)));
        key.movingPart = new GameObject("Top").transform;
        stick.drawnTip = new GameObject("Bead").transform;
        key.travel = 0.02f;
        int releases = 0;
        key.released.AddListener(() => releases++);
        Load();
        Move(stick, Vector3.zero, 0.02f, 0.005f, -0.01f, -0.03f, -0.03f);
        Mix(0.5);
        Check(output.Engine.Stats.Notes == 1 && releases == 0, "the note is held");
        var bottom = new Vector3(0, -0.02f, 0);
        Check(key.movingPart.position == bottom && stick.drawnTip.position == bottom, "both rest at the end of its travel");
        stick.enabled = false;
        Frame();
        Mix(0.5);
        Check(output.Engine.Stats.Notes == 0 && releases == 1 && key.movingPart.position == Vector3.zero, "it is up");

        key.Press(1);
        Mix(0.5);
        Check(output.Engine.Stats.Notes == 1 && key.Depth == 0.02f, "a mouse holds it too");
        key.enabled = false;
        Mix(0.5);
        Check(output.Engine.Stats.Notes == 0 && releases == 2, "disabling it releases the note");
    }

    public void ARegionSetsValuesAlongUnitysAxes()
    {
        var lead = Add<LoopwoodInstrument>();
        (lead.instrumentName, lead.preset) = ("lead", "triangle");
        var (region, stick) = (Add<LoopwoodRegion>(parent: lead), Add<LoopwoodStick>(new Vector3(0, 2, 0)));
        (region.face, region.height, region.note) = (FaceShape.Rectangle(1, 1), 1, "A4");
        region.z = new RegionAxis { action = "InstrumentVolume(\"lead\", 0)", from = 0.5f, to = 1.5f };
        Load();
        Move(stick, new Vector3(0.25f, 0, 0.25f), 0.5f, 0.5f);
        Mix(0.5);
        Check(output.Engine.Looper.State.Tempo == 150 && region.Place.Value.X == 0.75f, "X sets the tempo");
        Check(output.Engine.GetSetting("InstrumentVolume(\"lead\", 0)") == 0.75, "Z starts at the far end");
        Check(output.Engine.Stats.Notes == 1, "the note is held");
    }

    public void AFaultIsLoggedOnceAndTheInspectorCanFixIt()
    {
        var (pad, button) = (Add<LoopwoodPad>(parent: Add<LoopwoodInstrument>()), Add<LoopwoodButton>(new Vector3(1, 0, 0)));
        var stick = Add<LoopwoodStick>(new Vector3(0, 0.03f, 0));
        (pad.note, button.action) = ("snair", "");
        int touches = 0;
        stick.touched.AddListener(_ => touches++);
        Load();
        Move(stick, Vector3.zero, 0.03f, 0.01f, -0.01f, 0.01f);
        CheckLogged("snair");
        pad.note = "snare";
        pad.Send("OnValidate");
        Move(stick, Vector3.zero, 0.03f, 0.03f, 0.01f, -0.01f, 0.01f, 0.03f);
        Move(stick, new Vector3(1, 0, 0), 0.03f, 0.03f, 0.03f, 0.01f, -0.01f);
        Check(touches == 2, "the pad and the button with no action are both touched: " + touches);
    }
}
