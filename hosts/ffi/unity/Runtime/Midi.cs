using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>Makes the loop follow a MIDI clock, with its start, stop, continue and song position.</summary>
    public sealed unsafe class ClockReceiver : IDisposable
    {
        readonly ulong handle;

        /// <summary>Creates a receiver that has heard nothing yet.</summary>
        public ClockReceiver(Engine engine)
        {
            ulong opened;
            Native.lw_clock_receiver_open(engine.Handle, &opened).Check();
            handle = opened;
        }

        /// <summary>Takes one whole MIDI message, with the time at which it arrived.</summary>
        public void Receive(byte[] message, int size, double time = 0)
        {
            fixed (byte* start = message)
                Native.lw_clock_receiver_receive(handle, start, Within(size, message), time).Check();
        }

        /// <summary>Frees the receiver. The loop plays on.</summary>
        public void Dispose() => Native.lw_clock_receiver_close(handle).CheckUnlessGone();
    }

    /// <summary>Turns the loop's clock and its instruments' notes into MIDI messages.</summary>
    public sealed unsafe class MidiSender : IDisposable
    {
        readonly ulong handle;

        /// <summary>Starts collecting messages.</summary>
        public MidiSender(Engine engine, bool clock, params MidiRoute[] routes)
        {
            ulong opened;
            fixed (MidiRoute* start = routes)
                Native.lw_midi_sender_open(engine.Handle, Flag(clock), start, (uint)routes.Length, &opened).Check();
            handle = opened;
        }

        /// <summary>Reads the next message of all that has been rendered. Send it at its time.</summary>
        public bool TryRead(out MidiMessage next)
        {
            var taken = default(MidiMessage);
            uint count;
            Native.lw_midi_sender_poll(handle, &taken, 1, &count).Check();
            next = taken;
            return count == 1;
        }

        /// <summary>Queues the last messages, which leave the gear silent and stopped.</summary>
        public void Finish() => Native.lw_midi_sender_finish(handle).Check();

        /// <summary>Frees the sender.</summary>
        public void Dispose() => Native.lw_midi_sender_close(handle).CheckUnlessGone();
    }

    public partial struct MidiRoute
    {
        /// <summary>Sends an instrument's notes on a channel from 1 to 16.</summary>
        public MidiRoute(Instrument instrument, uint channel) { Instrument = instrument.Handle; Channel = channel; }
    }
}
