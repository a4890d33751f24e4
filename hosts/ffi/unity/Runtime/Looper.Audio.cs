using static Loopwood.Interop;

namespace Loopwood
{
    public sealed unsafe partial class Looper
    {
        /// <summary>
        /// Adds interleaved audio to a section as a recording that lasts this many quarter notes, and
        /// returns its id.
        /// </summary>
        public uint AddAudio(string section, float[] audio, int channels, int rate, double beats)
        {
            uint recording;
            fixed (byte* sectionText = Utf8(section))
            fixed (float* start = audio)
                Native.lw_recording_add_audio(
                    engine.Handle, sectionText, start, (uint)audio.Length, (uint)channels, (uint)rate, beats, &recording).Check();
            return recording;
        }

        /// <summary>
        /// Fills an array with the shape of a recording's audio, including that of a take in progress.
        /// Each value is the greatest level in an equal share of the recording's length.
        /// </summary>
        public void GetOutline(uint recording, float[] levels)
        {
            fixed (float* start = levels)
                Native.lw_recording_outline(engine.Handle, recording, start, (uint)levels.Length).Check();
        }

        /// <summary>Makes an instrument that plays a recording's loudest note in tune on every key.</summary>
        public Instrument MakeKeyboard(uint recording, string name)
        {
            engine.Perform($"MakeKeyboard({recording}, {name:quoted})");
            return engine.FindInstrument(name);
        }

        /// <summary>Makes an instrument that has a recording's slices on the keys from 36 up.</summary>
        public Instrument MakeKit(uint recording, string name)
        {
            engine.Perform($"MakeKit({recording}, {name:quoted})");
            return engine.FindInstrument(name);
        }
    }
}
