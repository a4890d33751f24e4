using System;
using Loopwood;
using UnityEngine;

/// Rooms, the settings of emitters, and cues that change as they play.
sealed class PlaceTests : Test
{
    LoopwoodCue LoadCue(string name)
    {
        Add<LoopwoodBank>();
        Add<LoopwoodListener>().headphones = false;
        var cue = Add<LoopwoodCue>(new Vector3(0, 0, 2));
        cue.cue = name;
        return cue;
    }

    public void TheListenerHearsTheSmallestRoomThatItIsIn()
    {
        var (cue, hall, booth) = (LoadCue("step"), Add<LoopwoodRoom>(), Add<LoopwoodRoom>(new Vector3(20, 0, 0)));
        (hall.size, hall.floor) = (new Vector3(20, 8, 20), WallMaterial.Stone);
        booth.reverb = booth.reflections = 0;
        Load();
        double Tail()
        {
            Frame();
            Mix(8);
            cue.Play();
            Mix(0.8);
            return Level(Mix());
        }
        Check(Tail() > 1e-4, "the hall rings");
        booth.transform.position = Vector3.zero;
        Check(Tail() < 1e-6, "the booth inside it does not");
        booth.transform.position = new Vector3(20, 0, 0);
        output.Engine.Perform("DistanceScale(0.1)");
        Check(Tail() < 1e-6, "the booth reaches further when a unit is shorter");
        booth.enabled = false;
        Check(Tail() > 1e-4, "the hall rings again");
        hall.enabled = false;
        Check(Tail() == 0, "the open air does not");
    }

    public void OcclusionTheConeAndTheRangeLowerACue()
    {
        LoopwoodCue fire = LoadCue("fire");
        Load();
        double Heard(Action<EmitterSettings> change)
        {
            change(fire.emitterSettings = new EmitterSettings());
            Frame();
            Mix(0.5);
            // The fire's loop is six seconds long.
            return Level(Mix(6));
        }
        double full = Heard(_ => { });
        Check(Heard(it => it.occlusion = 1) < 0.2 * full, "a wall muffles it");
        Check(Math.Abs(Heard(it => it.innerAngle = it.outerAngle = 90) / full - 0.25) < 0.01, "it faces away");
        Check(Heard(it => it.range = 1.5f) == 0, "it is out of range");
        Check(Math.Abs(Heard(it => it.falloff = FalloffCurve.Inverse) / full - 0.55) < 0.01, "it has its own curve");
    }

    public void ACuePausesSpeedsUpEndsAndFades()
    {
        LoopwoodCue cue = LoadCue("pickup");
        int ends = 0;
        cue.ended.AddListener(() => ends++);
        cue.paused = true;
        Load();
        Check(Level(Mix(2)) == 0 && cue.IsPlaying, "it waits");
        (cue.paused, cue.pitch) = (false, 4);
        Frame();
        Check(Level(Mix(0.3)) > 1e-3, "it plays");
        Frame();
        Frame();
        Check(ends == 1 && !cue.IsPlaying, "it ends early, once");

        (cue.cue, cue.fadeOut) = ("fire", 2);
        Frame();
        Mix();
        cue.Stop();
        Mix(1);
        Check(Level(Mix(1.1)) > 1e-4 && Level(Mix()) == 0, "it fades in two seconds");
    }
}
