using System;
using System.IO;
using System.Linq;
using System.Threading;
using Loopwood;
using UnityEngine;

class MicrophoneTests : Test
{
    LoopwoodLooper looper;
    LoopwoodMicrophone microphone;

    uint BeginSinging()
    {
        Microphone.Plug(true);
        looper = Add<LoopwoodLooper>();
        microphone = Add<LoopwoodMicrophone>();
        microphone.gain = 2;
        Load();
        uint recording = looper.Looper.Record(When.Now);
        Sing(0.7);
        return recording;
    }

    /// Runs the microphone, the mixer and the frames in real time, because the input follows the clock.
    void Sing(double seconds)
    {
        double start = Engine.Time;
        for (int step = 0; step < seconds * 100; step++)
        {
            Thread.Sleep((int)Math.Max(1000 * (start + step * 0.01 - Engine.Time), 0));
            Mix(0.01);
            for (int i = 0; i < 160; i++) Microphone.Hear(0.25f * (float)Math.Sin(2 * Math.PI * i / 40));
            CatchUp();
            Frame();
        }
    }

    bool HasSound(uint recording)
    {
        var levels = new float[16];
        output.Engine.Looper.GetOutline(recording, levels);
        return Math.Abs(levels[1] - 0.5) < 0.05 && levels[12] == 0;
    }

    public void ATakeIsSavedWhileItIsSungAndSurvivesAReload()
    {
        uint recording = BeginSinging();
        Check(UnityEngine.Android.Permission.HasUserAuthorizedPermission(UnityEngine.Android.Permission.Microphone), "it asks");
        Check(microphone.Level > 0.3 && HasSound(recording), "the meter and the outline show the sound");
        string folder = Path.ChangeExtension(looper.SavePath, "audio");
        for (int tries = 0; tries < 20 && !File.Exists(looper.SavePath); tries++) Sing(0.1);
        Check(Directory.GetFiles(folder, "*.wav").Any(), "the audio is on the disk before the take ends");
        World.ReloadScripts();
        output = UnityEngine.Object.FindObjectOfType<LoopwoodAudio>();
        Frame();
        Check(HasSound(recording) && output.Engine.Input.State.IsOpen, "the take and the microphone are back");
    }

    public void UnpluggingEndsTheTakeAndPluggingInOpensTheMicrophoneAgain()
    {
        uint recording = BeginSinging();
        int cuts = 0;
        looper.takeCutShort.AddListener(() => cuts++);
        Microphone.Plug(false);
        Sing(0.5);
        HearAll();
        CheckLogged("the microphone has stopped");
        Check(cuts == 1 && HasSound(recording), "the take keeps what it has");
        Check(output.Engine.NameOf(output.Engine.Input.State.Problem).Contains("stopped"), "the state says why");
        Microphone.Plug(true);
        HearAll();
        Check(output.Engine.Input.State.IsOpen, "it is open again");
        microphone.enabled = false;
        Check(!output.Engine.Input.State.IsOpen && !Microphone.IsRecording(""), "disabling closes it");
    }
}
