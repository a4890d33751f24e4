using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using Loopwood;
using UnityEditor;
using UnityEngine;
using UnityEngine.Audio;

/// Runs every public method of each subclass in a scene of its own. The first argument is the
/// package's folder. A test fails if it leaves a message in the log.
abstract class Test
{
    protected LoopwoodAudio output;
    double time = Engine.Time;

    static void Main(string[] arguments)
    {
        AudioMixer.Package = arguments[0];
        // German writes a comma in its numbers, which no action may get.
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        var tests = typeof(Test).Assembly.GetTypes().Where(type => type.IsSubclassOf(typeof(Test)))
            .SelectMany(type => type.GetMethods(BindingFlags.Instance | BindingFlags.Public | BindingFlags.DeclaredOnly));
        int passed = 0;
        foreach (MethodInfo test in tests)
        {
            string folder = Directory.CreateDirectory(Path.Combine(arguments[1], test.Name)).FullName;
            Application.persistentDataPath = FileUtil.Project = folder;
            try
            {
                ((Action)test.CreateDelegate(typeof(Action), Activator.CreateInstance(test.DeclaringType)))();
                World.Unload();
                Check(Debug.Messages.Count == 0, "nothing else is logged");
                passed++;
            }
            catch (Exception error)
            {
                Console.Error.WriteLine($"{test.Name}: {error}\n{string.Join("\n", Debug.Messages)}");
                Environment.ExitCode = 1;
                World.Unload();
                Debug.Messages.Clear();
            }
        }
        Console.WriteLine($"{passed} passed");
    }

    protected static void Check(bool truth, string what)
    {
        if (!truth) throw new Exception("not so: " + what);
    }

    protected static void CheckLogged(string words)
    {
        Check(Debug.Messages.Count == 1 && Debug.Messages[0].Contains(words), "one message says " + words);
        Debug.Messages.Clear();
    }

    /// Adds a disabled component to a new object. The next <see cref="Load"/> enables it.
    protected static T Add<T>(Vector3 at = default, Component parent = null) where T : Component
    {
        var holder = new GameObject(typeof(T).Name);
        holder.transform.parent = parent?.transform;
        holder.transform.position = at;
        return (T)holder.AddDisabled(typeof(T));
    }

    protected void Load()
    {
        World.EnableAll();
        output = UnityEngine.Object.FindObjectOfType<LoopwoodAudio>();
        Frame();
    }

    /// Runs one frame. Its poses are timed 1/90 s after the last frame's, however fast the test runs.
    protected void Frame()
    {
        World.Start();
        World.Send("Update");
        if (output) output.PoseTime = time += 1 / 90.0;
        World.Send("LateUpdate");
    }

    /// Runs a frame at which everything that has been rendered has been heard.
    protected void HearAll()
    {
        CatchUp();
        time += 100;
        Frame();
    }

    /// Brings the poses' time up to the engine's clock, if the test has run slower than its frames.
    protected void CatchUp() => time = Math.Max(time, Engine.Time);

    protected static float[] Mix(double seconds = 0.2, int channels = 2)
    {
        var audio = new float[(int)(seconds * 48000) * channels];
        AudioMixer.Mix(audio, channels);
        return audio;
    }

    protected static double Level(float[] audio) => Math.Sqrt(audio.Average(sample => sample * sample));

    /// Moves a stick through these heights above a point, one in each frame.
    protected void Move(Component stick, Vector3 point, params float[] heights)
    {
        foreach (float height in heights)
        {
            stick.transform.position = point + new Vector3(0, height, 0);
            Frame();
        }
    }

    protected int RecordedNotes()
    {
        var rows = new RecordingInfo[8];
        return rows.Take(output.Engine.Looper.GetRecordings(rows)).Sum(row => (int)row.Notes);
    }

    /// Records one note on an instrument, and leaves the take in progress.
    protected void BeginTake(LoopwoodInstrument instrument, string note = "snare")
    {
        output.Engine.Perform("Latency(0)");
        output.Engine.Looper.Record(When.Now);
        Mix(0.05);
        instrument.Instrument.Strike(note, 0.8f);
        Mix(0.05);
    }
}
