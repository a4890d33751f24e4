// Times the calls of calls.rs through the C# wrapper. The argument scales the jobs. Each line of
// output has a feature, its job and the CPU seconds of one call.
using System;
using System.Runtime.InteropServices;
using Loopwood;

static class Calls
{
    const int Notes = 6400, Pads = 100, Emitters = 50, Cues = 100, Rounds = 20, Many = 100, Capacity = 4096;
    const int ProcessCpuClock = 2;

    static readonly Engine engine = new Engine();
    static readonly float[] audio = new float[2 * 480];

    // Mono's own measure of CPU time moves in steps of 10 ms.
    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    static double CpuSeconds()
    {
        var time = new long[2];
        clock_gettime(ProcessCpuClock, time);
        return time[0] + time[1] / 1e9;
    }

    // Prints the mean time of a call in the cheapest round. The engine renders between rounds.
    static void Measure(string feature, string job, int calls, Action<int> call)
    {
        double least = double.MaxValue;
        for (int round = 0; round < Rounds; round++)
        {
            double start = CpuSeconds();
            for (int index = 0; index < calls; index++) call(round * calls + index);
            least = Math.Min(least, (CpuSeconds() - start) / calls);
            engine.RenderOffline(audio);
        }
        Console.WriteLine(FormattableString.Invariant($"{feature}\t{job}\t{least}"));
    }

    static void Main(string[] arguments)
    {
        int scale = arguments.Length > 0 ? int.Parse(arguments[0]) : 1;
        string notes = $"{Notes * scale} notes";
        Looper looper = engine.Looper;
        looper.Load("dense.ron");
        looper.Play();
        Instrument kit = engine.FindInstrument("kit");
        var events = new EngineEvent[Capacity];
        var recordings = new RecordingInfo[Capacity];
        Measure("Strike", notes, Many, _ => kit.Strike("snare", 0.5f));
        Measure("Read the looper's state", notes, Many, _ => looper.StateAt(0));
        Measure("Upcoming notes, 1 s", notes, Many, _ => looper.GetUpcoming(1, events));
        Measure("List the recordings", notes, 10, _ => looper.GetRecordings(recordings));
        Measure("Set a volume", notes, Many, frame => looper.SetVolume(1, frame % 100 / 100f));
        Measure("Delete and undo", notes, 10, _ => { engine.Perform("Delete(1)"); looper.Undo(); });
        Measure("Save", notes, 1, _ => looper.Save("saved.ron"));
        Measure("Read and open", notes, 1, _ => looper.Load("dense.ron"));

        for (int index = 0; index < Pads * scale; index++)
            engine.Hands.AddPad(Face.Disc(0.04f, new Vec3(index * 0.1f, 0, 0), Quat.Identity), kit, "snare");
        var touches = new StickTouch[1];
        Measure("Move a stick", $"{Pads * scale} pads", Many, frame =>
        {
            var tip = new Vec3(0, Math.Abs(frame % 20 - 10) * 0.01f - 0.025f, 0);
            engine.Hands.MoveStick(0, tip, touches, 1 + frame * 0.01);
        });
        Emitter[] emitters = Array.ConvertAll(new int[Emitters * scale], _ => engine.AddEmitter(new Vec3(0, 0, -1)));
        Measure("Move every emitter", $"{emitters.Length} emitters", 1, frame =>
        {
            foreach (Emitter emitter in emitters) emitter.MoveTo(new Vec3(frame * 0.01f, 0, -1));
        });
        Measure("Occlude every emitter", $"{emitters.Length} emitters", 1, frame =>
        {
            foreach (Emitter emitter in emitters) emitter.SetOcclusion(frame * 0.01f);
        });
        engine.Scene.LoadBank("forest");
        PlayingCue[] cues = Array.ConvertAll(new int[Cues * scale], _ =>
        {
            engine.RenderOffline(audio);
            return engine.Scene.Start("fire", 0.01f);
        });
        Measure("Poll and bend every cue", $"{cues.Length} cues", 1, frame =>
        {
            foreach (PlayingCue cue in cues)
                if (cue.IsPlaying) cue.SetPitch(1 + frame * 0.01f);
        });
        engine.Dispose();
    }
}
