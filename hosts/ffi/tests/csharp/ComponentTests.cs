using System;
using System.Linq;
using System.Reflection;
using System.Threading;
using Loopwood;
using UnityEngine;
using static Program;

/// Sends the components Unity's messages, in Unity's order.
sealed class ComponentTests : IDisposable
{
    readonly LoopwoodAudio output = new LoopwoodAudio();
    readonly LoopwoodListener ears = new LoopwoodListener { headphones = false };
    readonly LoopwoodInstrument drum = new LoopwoodInstrument();
    readonly Action<float[], int> callback;
    readonly Action lateUpdate;

    ComponentTests(Vector3 drumAt, Quaternion facing)
    {
        ears.output = drum.output = output;
        drum.transform.position = drumAt;
        ears.transform.rotation = facing;
        callback = Message<Action<float[], int>>(output, "OnAudioFilterRead");
        lateUpdate = Message<Action>(drum, "LateUpdate") + Message<Action>(ears, "LateUpdate");
        // Unity sends no Awake or Start after it reloads scripts, and may enable the owner last.
        Message<Action>(drum, "OnEnable")();
        Message<Action>(output, "OnEnable")();
        lateUpdate();
    }

    ComponentTests() : this(new Vector3(1, 0, 2), new Quaternion(0, 0, 0, 1)) { }

    // The engine's owner is destroyed first, which is the worst order that Unity may choose.
    public void Dispose()
    {
        Message<Action>(output, "OnDisable")();
        Message<Action>(output, "OnDestroy")();
        output.destroyed = true;
        lateUpdate();
        Message<Action>(drum, "OnDisable")();
    }

    static T Message<T>(object component, string name)
    {
        MethodInfo method = component.GetType().GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic);
        return (T)(object)Delegate.CreateDelegate(typeof(T), component, method);
    }

    float[] Snare(int channels)
    {
        float[] audio = Enumerable.Repeat(9f, 10000 * channels).ToArray();
        drum.Instrument.Strike("snare", 0.8f);
        callback(audio, channels);
        return audio;
    }

    public static void Run()
    {
        SoundsComeFromWhereUnityHasThem();
        AnyChannelCountGetsTheSameSound();
        NotesReachUnityEventsAndTheRateIsFollowed();
        HeadphonesCanBeChosenWhileItRuns();
        FramesGoOnWhileUnitysAudioIsPaused();
        FramesAndCallbacksMakeNoGarbage();
        ATakeOutlivesAReloadOfScripts();
    }

    static void ATakeOutlivesAReloadOfScripts()
    {
        using (var scene = new ComponentTests())
        {
            Engine before = scene.output.Engine;
            before.Looper.Record(When.Now);
            scene.Snare(2);
            Check(before.Looper.HasUnsavedWork, "a take in progress is unsaved");
            scene.drum.Instrument.Remove();
            Message<Action>(scene.output, "OnDisable")();
            typeof(LoopwoodAudio).GetField("engine", BindingFlags.Instance | BindingFlags.NonPublic).SetValue(scene.output, null);
            Message<Action>(scene.output, "OnEnable")();

            var recordings = new RecordingInfo[2];
            Check(scene.output.Engine.Looper.GetRecordings(recordings) == 1 && recordings[0].Notes == 1, "the take is back");
            Check(!scene.output.Engine.Looper.HasUnsavedWork, "it came from a file");
            scene.output.Engine.Hands.CheckRefusals();
            Message<Action>(scene.drum, "OnDisable")();
            before.Dispose();
        }
    }

    static void SoundsComeFromWhereUnityHasThem()
    {
        Func<Vector3, Quaternion, double> rightOverLeft = (at, facing) =>
        {
            using (var scene = new ComponentTests(at, facing))
            {
                float[] audio = scene.Snare(2);
                Func<int, double> energy = side => audio.Where((_, i) => i % 2 == side).Sum(x => x * x);
                return energy(1) / energy(0);
            }
        };
        float half = (float)Math.Sqrt(0.5);
        Vector3 right = new Vector3(3, 0, 0), up = new Vector3(0, 3, 0), ahead = new Vector3(0, 0, 3);
        Check(rightOverLeft(right, new Quaternion(0, 0, 0, 1)) > 100, "+X is on the right");
        Check(rightOverLeft(ahead, new Quaternion(0, half, 0, half)) < 0.01, "facing +X, +Z is on the left");
        // A third of a turn about (1, 1, 1) takes X to Y.
        Check(rightOverLeft(up, new Quaternion(0.5f, 0.5f, 0.5f, 0.5f)) > 100, "the right ear is up");
        Check(ahead.ToLoopwood().Z == -3 && ahead.ToLoopwood().ToUnity().z == 3, "ahead is -Z, and back");
    }

    static void AnyChannelCountGetsTheSameSound()
    {
        float[] stereo;
        using (var scene = new ComponentTests()) stereo = scene.Snare(2);
        Check(stereo.Max() > 0.01 && stereo.Max() <= 1, "the snare sounds");
        foreach (int channels in new[] { 1, 4, 5, 6, 8 })
        {
            Func<int, int, float> expected = (frame, channel) =>
                channels == 1 ? (stereo[2 * frame] + stereo[2 * frame + 1]) / 2
                : channel < 2 ? stereo[2 * frame + channel] : 0;
            using (var scene = new ComponentTests())
            {
                var errors = scene.Snare(channels).Select((x, i) => x - expected(i / channels, i % channels));
                Check(errors.All(error => Math.Abs(error) < 1e-7), channels + " channels");
            }
        }
    }

    static void NotesReachUnityEventsAndTheRateIsFollowed()
    {
        var scene = new ComponentTests();
        string heard = "";
        scene.drum.noteStarted.AddListener((key, velocity) => heard += velocity == 0.8f ? "+" + key : "?");
        scene.drum.noteReleased.AddListener((key, _) => heard += "-" + key);
        scene.Snare(2);
        Thread.Sleep(250);
        scene.lateUpdate();
        Check(heard == "+38-38", "the snare starts and is released: " + heard);
        AudioSettings.ChangeRate(44100);
        Check(scene.output.Engine.Stats.Rate == 44100, "the rate follows Unity's");
        scene.output.Engine.SetSampleBudget(64);
        Check(scene.output.Engine.SampleBytes > 0, "the samples are counted");
        scene.Dispose();
        AudioSettings.ChangeRate(48000);
        var audio = new[] { 1f, 1f };
        scene.callback(audio, 2);
        Check(audio.All(sample => sample == 0), "a late callback gets silence");
    }

    static void HeadphonesCanBeChosenWhileItRuns()
    {
        using (var scene = new ComponentTests(new Vector3(3, 0, 0), new Quaternion(0, 0, 0, 1)))
        {
            scene.ears.headphones = true;
            scene.lateUpdate();
            Check(scene.Snare(2).Where((_, i) => i % 2 == 0).Max() > 0.001, "the far ear hears it too");
        }
    }

    static void FramesGoOnWhileUnitysAudioIsPaused()
    {
        using (var scene = new ComponentTests())
        {
            for (int frame = 0; frame < 10000; frame++) scene.lateUpdate();
            Message<Action>(scene.drum, "OnDisable")();
            Message<Action>(scene.drum, "OnEnable")();
            scene.ears.headphones = true;
            scene.lateUpdate();
            scene.callback(new float[512], 2);
            Check(scene.Snare(2).Max() > 0.01, "it sounds again afterwards");
        }
    }

    static void FramesAndCallbacksMakeNoGarbage()
    {
        using (var scene = new ComponentTests())
        {
            Engine engine = scene.output.Engine;
            Instrument kit = scene.drum.Instrument;
            engine.Scene.LoadBank("forest");
            engine.Hands.AddPad(Face.Disc(0.2f, new Vec3(), Quat.Identity), kit, "kick");
            engine.Looper.Record(When.Now);
            EventReader events = engine.OpenEvents();
            var audio = new float[6 * 256];
            var touches = new StickTouch[4];
            var rows = new RecordingInfo[4];
            var upcoming = new EngineEvent[16];
            int named = 0;
            Action<int> frame = number =>
            {
                kit.Strike("snare", 0.5f, Engine.Time);
                kit.Press(42, 0.5f).Release();
                engine.Hands.MoveStick(0, new Vec3(0, 0.01f * (number % 4) - 0.015f, 0), touches, 1 + number / 90.0);
                engine.Scene.Play("step");
                engine.Scene.SetVolume(Bus.Music, engine.Scene.Level(Bus.Master) / 2);
                engine.NameOf(engine.Looper.State.Section);
                engine.Looper.GetRecordings(rows);
                engine.Looper.GetUpcoming(0.1, upcoming);
                scene.callback(audio, 6);
                scene.lateUpdate();
                while (events.TryRead(out EngineEvent next))
                    if ((engine.NameOf(next.Name) ?? engine.InstrumentOf(next.Instrument)?.Name) != null) named++;
            };
            for (int number = 0; number < 10; number++) frame(number);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int number = 10; number < 1010; number++) frame(number);
            long after = GC.GetAllocatedBytesForCurrentThread();
            GC.KeepAlive(new object());
            Check(GC.GetAllocatedBytesForCurrentThread() > after, "the counter sees a single object");
            Check(named > 4000 && after == before, $"{named} events made {after - before} bytes of garbage");
        }
    }
}
