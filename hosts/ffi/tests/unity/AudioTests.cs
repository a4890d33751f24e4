using System;
using System.Linq;
using System.Reflection;
using Loopwood;
using UnityEngine;
using UnityEngine.Audio;

/// The engine's owner, the listener and instruments.
sealed class AudioTests : Test
{
    LoopwoodListener ears;
    LoopwoodInstrument drum;

    void LoadDrum(Vector3 at, Quaternion facing)
    {
        World.Unload();
        (ears, drum) = (Add<LoopwoodListener>(), Add<LoopwoodInstrument>(at));
        ears.headphones = false;
        ears.transform.rotation = facing;
        Load();
    }

    void LoadDrum() => LoadDrum(new Vector3(1, 0, 2), new Quaternion(0, 0, 0, 1));

    float[] Snare(int channels = 2)
    {
        drum.Instrument.Strike("snare", 0.8f);
        return Mix(0.2, channels);
    }

    public void TheNativeEffectPlaysAndNoScriptRunsInTheMixer()
    {
        LoadDrum();
        Check(Level(Snare()) > 0.001, "the snare sounds");
        Mix(1);
        Frame();
        Check(World.Scripts.All(it => it.Message<Action<float[], int>>("OnAudioFilterRead") == null), "no filter");
        var source = output.GetComponent<AudioSource>();
        Check(source.isPlaying && source.loop && source.priority == 0, "the source keeps the mixer awake");
    }

    public void ThePackagesMixerLetsGoOfASourceThatMovesToAnotherGroup()
    {
        LoadDrum();
        output.GetComponent<AudioSource>().outputAudioMixerGroup = new AudioMixerGroup();
        Frame();
        Check(Level(Snare()) == 0, "the engine waits for the effect in that group");
    }

    public void ComponentsThatOutliveTheirEngineMoveToTheNext()
    {
        LoadDrum();
        float[] before = Snare();
        UnityEngine.Object.Destroy(output.gameObject);
        Load();
        Load();
        Check(Snare().SequenceEqual(before), "the drum and the listener are in the new engine");
    }

    public void AnEngineMadeBetweenScenesGivesWayToTheNextScenes()
    {
        LoadDrum();
        UnityEngine.Object.Destroy(output.gameObject);
        Load();
        LoopwoodAudio between = LoopwoodAudio.FindOrCreate();
        LoopwoodAudio next = Add<LoopwoodAudio>();
        Load();
        Check(!between && LoopwoodAudio.FindOrCreate() == next, "one engine is left");
    }

    public void TheLatencyIsFmods()
    {
        LoadDrum();
        Mix();
        Check(Math.Abs(output.Engine.Stats.Latency - 256 * 2.5 / 48000) < 1e-5, "2.5 of the 4 buffers");
    }

    public void WithNoPlugInAScriptPlaysTheSameSound()
    {
        LoadDrum();
        float[] native = Snare();
        AudioMixer.HasPlugIn = false;
        LoadDrum();
        AudioMixer.HasPlugIn = true;
        Check(Level(Mix(0.6)) == 0, "nothing plays at first");
        Frame();
        CheckLogged("Load on Startup");
        Check(Snare().SequenceEqual(native), "the filter plays the engine");
        World.Sleep(true);
        World.Sleep(false);
        Frame();
        Check(Level(Snare()) > 0.001, "it plays at once after a sleep");
    }

    public void SoundsComeFromWhereUnityHasThem()
    {
        double RightOverLeft(Vector3 at, Quaternion facing)
        {
            LoadDrum(at, facing);
            float[] audio = Snare();
            double Energy(int side) => audio.Where((_, i) => i % 2 == side).Sum(x => x * x);
            return Energy(1) / Energy(0);
        }
        float half = (float)Math.Sqrt(0.5);
        Vector3 right = new Vector3(3, 0, 0), up = new Vector3(0, 3, 0), ahead = new Vector3(0, 0, 3);
        Check(RightOverLeft(right, new Quaternion(0, 0, 0, 1)) > 100, "+X is on the right");
        Check(RightOverLeft(ahead, new Quaternion(0, half, 0, half)) < 0.01, "facing +X, +Z is on the left");
        // A third of a turn about (1, 1, 1) takes X to Y.
        Check(RightOverLeft(up, new Quaternion(0.5f, 0.5f, 0.5f, 0.5f)) > 100, "the right ear is up");
        Check(ahead.ToLoopwood().Z == -3 && ahead.ToLoopwood().ToUnity().z == 3, "ahead is -Z, and back");
    }

    public void AnyChannelCountGetsTheSameSound()
    {
        LoadDrum();
        float[] stereo = Snare();
        Check(stereo.Max() > 0.01 && stereo.Max() <= 1, "the snare sounds");
        foreach (int channels in new[] { 1, 4, 5, 6, 8 })
        {
            float Expected(int frame, int channel) =>
                channels == 1 ? (stereo[2 * frame] + stereo[2 * frame + 1]) / 2
                : channel < 2 ? stereo[2 * frame + channel] : 0;
            LoadDrum();
            var errors = Snare(channels).Select((x, i) => x - Expected(i / channels, i % channels));
            Check(errors.All(error => Math.Abs(error) < 1e-7), channels + " channels");
        }
    }

    public void NotesReachUnityEventsAndTheRateIsFollowed()
    {
        LoadDrum();
        string heard = "";
        drum.noteStarted.AddListener((key, velocity) => heard += velocity == 0.8f ? "+" + key : "?");
        drum.noteReleased.AddListener((key, _) => heard += "-" + key);
        Snare();
        HearAll();
        Check(heard == "+38-38", "the snare starts and is released: " + heard);
        AudioSettings.ChangeRate(24000);
        CheckLogged("System Sample Rate");
        Check(output.Engine.Stats.Rate == 24000, "the rate follows Unity's");
        AudioSettings.ChangeRate(48000);
        Check(output.GetComponent<AudioSource>().isPlaying, "the source plays again");
        drum.Instrument.Strike("snare", 1);
        UnityEngine.Object.Destroy(output);
        Frame();
        Check(Level(Mix()) == 0, "a late block gets silence");
    }

    public void FieldsTakeEffectWhileItRuns()
    {
        LoadDrum(new Vector3(3, 0, 0), new Quaternion(0, 0, 0, 1));
        double LeftOverRight()
        {
            Frame();
            Mix(2);
            float[] audio = Snare();
            double Side(int side) => Level(audio.Where((_, i) => i % 2 == side).ToArray());
            return Side(0) / Side(1);
        }
        Check(LeftOverRight() < 0.01, "the left speaker is silent");
        ears.headphones = true;
        Check(LeftOverRight() is > 0.05 and < 0.7, "the left ear hears it in the head's shadow");
        drum.spatial = false;
        Check(Math.Abs(LeftOverRight() - 1) < 0.1, "plain stereo is in the middle");
        drum.preset = "no such";
        Frame();
        Frame();
        CheckLogged("no such");
        Check(Level(Snare()) > 0.001, "the last good preset plays on");
        drum.preset = "triangle";
        Frame();
        drum.Instrument.Strike("C7", 1);
    }

    public void PausingUnitysAudioHoldsTheLoop()
    {
        LoadDrum();
        AudioListener.pause = true;
        for (int frame = 0; frame < 10000; frame++) Frame();
        drum.enabled = false;
        drum.enabled = true;
        Mix();
        AudioListener.pause = false;
        Check(output.Engine.Stats.Frames == 0, "nothing is rendered");
        Frame();
        Mix(0.01);
        Check(Level(Snare()) > 0.001, "it sounds again afterwards");
    }

    public void TheDeviceRouteClosesForSleep()
    {
        LoadDrum();
        output.route = OutputRoute.Device;
        Frame();
        Check(output.Engine.OutputProblem.Contains("LOOPWOOD_SILENT"), "the output is open");
        Check(Level(Snare()) == 0, "the mixer has none of it");
        World.Sleep(true);
        Check(output.Engine.Render(new float[2], 2) == Status.Ok, "the output has given the renderer back");
        World.Sleep(false);
        Check(output.Engine.Render(new float[2], 2) == Status.Busy, "the output has it again");
    }

    public void ATakeOutlivesAReloadOfScripts()
    {
        LoadDrum();
        BeginTake(drum);
        Engine before = output.Engine;
        World.ReloadScripts();
        Frame();
        Check(output.Engine != before && RecordedNotes() == 1, "the take is in a new engine");
        Check(Level(Snare()) > 0.001, "the new engine plays");
    }

    public void EveryFieldHasATooltip()
    {
        var types = typeof(Engine).Assembly.GetExportedTypes()
            .Where(type => type.IsSubclassOf(typeof(MonoBehaviour)) || type.IsValueType && type.IsSerializable && !type.IsEnum);
        FieldInfo[] fields = types.SelectMany(type => type.GetFields(BindingFlags.Instance | BindingFlags.Public)).ToArray();
        Check(fields.Length > 70, "the fields are found");
        foreach (FieldInfo field in fields) Check(field.IsDefined(typeof(TooltipAttribute)), field.Name);
    }

    public void FramesAndBlocksMakeNoGarbage()
    {
        LoadDrum();
        Add<LoopwoodBank>();
        Add<LoopwoodLooper>().autosave = false;
        var fire = Add<LoopwoodCue>();
        fire.cue = "fire";
        Add<LoopwoodRoom>();
        Add<LoopwoodPad>(parent: drum);
        Add<LoopwoodKey>(new Vector3(1, 0, 0), drum).note = "kick";
        Add<LoopwoodRegion>(new Vector3(2, 0, 0));
        var stick = Add<LoopwoodStick>();
        Load();
        (Engine engine, Instrument kit) = (output.Engine, drum.Instrument);
        engine.Looper.Record(When.Now);
        EventReader events = engine.OpenEvents();
        var (audio, rows, upcoming) = (new float[6 * 256], new RecordingInfo[4], new EngineEvent[16]);
        int named = 0, touches = 0;
        stick.touched.AddListener(_ => touches++);
        void Run(int number)
        {
            kit.Strike("snare", 0.5f, Engine.Time);
            kit.Press(42, 0.5f).Release();
            stick.transform.position = new Vector3(0, 0.01f * (number % 4) - 0.015f, 0);
            fire.volume = fire.emitterSettings.occlusion = number % 10 / 10f;
            fire.pitch = 1 + fire.volume;
            engine.Scene.Play("step");
            engine.Scene.SetVolume(Bus.Music, engine.Scene.Level(Bus.Master) / 2);
            engine.NameOf(engine.Looper.State.Section);
            engine.Looper.GetRecordings(rows);
            engine.Looper.GetUpcoming(0.1, upcoming);
            AudioMixer.Mix(audio, 6);
            Frame();
            while (events.TryRead(out EngineEvent next))
                if ((engine.NameOf(next.Name) ?? engine.InstrumentOf(next.Instrument)?.Name) != null) named++;
        }
        for (int number = 0; number < 10; number++) Run(number);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int number = 10; number < 1010; number++) Run(number);
        long after = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(new object());
        Check(GC.GetAllocatedBytesForCurrentThread() > after, "the counter sees a single object");
        Check(named > 4000 && touches > 100, $"there are {named} events and {touches} touches");
        Check(after == before, $"they made {after - before} bytes of garbage");
    }
}
