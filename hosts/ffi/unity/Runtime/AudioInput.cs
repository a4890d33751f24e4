using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>
    /// The engine's audio input. While it is open, every take records it along with the player's
    /// notes. Opening it replaces any other source.
    /// </summary>
    public sealed unsafe class AudioInput
    {
        readonly Engine engine;

        internal AudioInput(Engine engine) { this.engine = engine; }

        /// <summary>Whether the input is open, with its level and its round trip.</summary>
        public InputState State
        {
            get { InputState value; Native.lw_input_state(engine.Handle, &value).Check(); return value; }
        }

        /// <summary>Opens a capture device. Null selects the system's default device.</summary>
        public void OpenMicrophone(string device = null, bool stereo = false)
        {
            fixed (byte* deviceText = Utf8(device))
                Native.lw_input_open_microphone(engine.Handle, deviceText, Flag(stereo)).Check();
        }

        /// <summary>
        /// Opens the input for <see cref="Write"/>, with 1 or 2 channels. The rate and the clock need not
        /// be the output's.
        /// </summary>
        public void Open(int rate, int channels) => Native.lw_input_open(engine.Handle, (uint)rate, (uint)channels).Check();

        /// <summary>
        /// Adds the first <c>count</c> interleaved samples of an array. An audio callback may call this,
        /// because it never locks, waits or allocates. The latency is the seconds since the first frame
        /// was captured. Without it, the last frame counts as captured just now.
        /// </summary>
        public Status Write(float[] audio, int count, double? latency = null)
        {
            if (count < 0 || count > audio.Length) throw new ArgumentOutOfRangeException(nameof(count));
            fixed (float* start = audio)
                return latency.HasValue
                    ? Native.lw_input_write_timed(engine.Handle, start, (uint)count, latency.Value)
                    : Native.lw_input_write(engine.Handle, start, (uint)count);
        }

        /// <summary>
        /// Closes an input from <see cref="Open"/> because its device has failed. A take of audio ends
        /// with what it has.
        /// </summary>
        public void Fail(string reason)
        {
            fixed (byte* reasonText = Utf8(reason))
                Native.lw_input_fail(engine.Handle, reasonText).Check();
        }

        /// <summary>Closes the input. A take in progress goes on, and keeps the sound that it has.</summary>
        public void Close() => Native.lw_input_close(engine.Handle).CheckUnlessGone();

        /// <summary>Sets the linear gain, from 0 to 16.</summary>
        public void SetGain(float gain) => engine.SetSetting("InputGain(0)", gain);

        /// <summary>Sets the level above which the input counts as sound, from 0 to 1.</summary>
        public void SetThreshold(float level) => engine.SetSetting("InputThreshold(0)", level);

        /// <summary>Sets the volume at which the input is heard as it arrives, from 0 to 4.</summary>
        public void SetMonitor(float volume) => engine.SetSetting("Monitor(0)", volume);

        /// <summary>
        /// Plays three clicks, and listens for them. About two seconds later there is an event
        /// <c>RoundTripMeasured</c> or <c>RoundTripUnheard</c>.
        /// </summary>
        public void MeasureRoundTrip() => engine.Perform("MeasureRoundTrip");

        /// <summary>Sets the seconds of the round trip, as measured in an earlier session.</summary>
        public void SetRoundTrip(double seconds) => engine.SetSetting("RoundTrip(0)", seconds);
    }
}
