using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// Feeds Unity's microphone to the engine while this is enabled, so that takes record it.
    /// </summary>
    /// <remarks>
    /// This is a sample and not part of the package, because Unity makes every game that has such a
    /// script ask for permission to record.
    /// </remarks>
    [AddComponentMenu("Loopwood/Loopwood Microphone"), DisallowMultipleComponent]
    public sealed class LoopwoodMicrophone : LoopwoodComponent
    {
        const int RingSeconds = 2, BlockFrames = 64, Rate = 48000;
        const double SecondsBetweenTries = 0.5;

        /// <summary>One of <c>Microphone.devices</c>, or empty for the default.</summary>
        [Tooltip("The microphone's name. If this is empty, the default one is used.")]
        public string device = "";

        /// <summary>The linear gain.</summary>
        [Tooltip("The linear gain of the microphone."), Range(0, 16)]
        public float gain = 1;

        /// <summary>The volume at which the player hears the microphone.</summary>
        [Tooltip("The volume at which the player hears the microphone. With loudspeakers, leave it at 0."), Range(0, 4)]
        public float monitor;

        // Unity records into this clip as a ring.
        [NonSerialized] AudioClip ring;
        [NonSerialized] AudioInput input;
        [NonSerialized] float[] block;
        [NonSerialized] string openDevice;
        [NonSerialized] int position;
        [NonSerialized] double nextTry;
        [NonSerialized] float? sentGain, sentMonitor;

        /// <summary>The peak level after the gain, for a meter.</summary>
        public float Level => Engine.Input.State.Level;

        /// <summary>Plays three clicks, and sets the latency from the time at which they return.</summary>
        public void MeasureRoundTrip() => Engine.Input.MeasureRoundTrip();

        /// <inheritdoc/>
        protected override bool IsOutdated => device != openDevice;

        /// <inheritdoc/>
        protected override void Add()
        {
            (input, openDevice, nextTry, sentGain, sentMonitor) = (Engine.Input, device, 0, null, null);
#if UNITY_ANDROID
            const string Recording = UnityEngine.Android.Permission.Microphone;
            if (!UnityEngine.Android.Permission.HasUserAuthorizedPermission(Recording))
                UnityEngine.Android.Permission.RequestUserPermission(Recording);
#endif
        }

        /// <inheritdoc/>
        protected override void Follow()
        {
            if (sentGain != gain) input.SetGain((sentGain = gain).Value);
            if (sentMonitor != monitor) input.SetMonitor((sentMonitor = monitor).Value);
            if (ring && !Microphone.IsRecording(openDevice))
            {
                StopRecording();
                input.Fail("the microphone has stopped");
                Report("the microphone has stopped, and is opened again when it returns");
            }
            if (!ring && output.PoseTime >= nextTry) StartRecording();
            if (ring) WriteNewAudio();
        }

        void StartRecording()
        {
            nextTry = output.PoseTime + SecondsBetweenTries;
            string[] devices = Microphone.devices;
            if (openDevice == "" ? devices.Length == 0 : Array.IndexOf(devices, openDevice) < 0) return;
            // A device that takes any rate reports 0 for both.
            Microphone.GetDeviceCaps(openDevice, out int lowest, out int highest);
            int rate = highest == 0 ? Rate : Math.Min(Math.Max(Rate, lowest), highest);
            ring = Microphone.Start(openDevice, true, RingSeconds, rate);
            if (!ring) return;
            (block, position) = (new float[BlockFrames * ring.channels], 0);
            input.Open(ring.frequency, ring.channels);
        }

        // GetData always fills its array, so blocks of one size are the only way to make no garbage.
        void WriteNewAudio()
        {
            int frames = ring.samples;
            int waiting = (Microphone.GetPosition(openDevice) - position + frames) % frames;
            for (; waiting >= BlockFrames; waiting -= BlockFrames)
            {
                ring.GetData(block, position);
                input.Write(block, block.Length);
                position = (position + BlockFrames) % frames;
            }
        }

        void StopRecording()
        {
            Microphone.End(openDevice);
            Destroy(ring);
            ring = null;
        }

        // While the headset sleeps, no frame reads the ring.
        void OnApplicationPause(bool paused)
        {
            if (paused) Remove();
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            if (!ring) return;
            StopRecording();
            input.Close();
        }
    }
}
