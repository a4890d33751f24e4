using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>A reader that receives every event after it is opened.</summary>
    public sealed unsafe class EventReader : IDisposable
    {
        internal EventReader(ulong handle) { Handle = handle; }

        internal ulong Handle { get; }

        /// <summary>
        /// Reads the next event whose sound reaches the player by the given time.
        /// </summary>
        public bool TryReadHeard(out EngineEvent next, double time = 0) => TryRead(true, time, out next);

        /// <summary>
        /// Reads the next event that has been rendered. Its sound is heard after the output
        /// latency.
        /// </summary>
        public bool TryRead(out EngineEvent next) => TryRead(false, 0, out next);

        /// <summary>The number of events that this reader has missed by falling behind.</summary>
        public ulong Missed
        {
            get { ulong value; Native.lw_events_missed(Handle, &value).Check(); return value; }
        }

        /// <summary>Frees the reader.</summary>
        public void Dispose() => Native.lw_events_close(Handle).CheckUnlessGone();

        bool TryRead(bool heard, double time, out EngineEvent next)
        {
            var taken = default(EngineEvent);
            uint count;
            Native.lw_events_poll(Handle, Flag(heard), time, &taken, 1, &count).Check();
            next = taken;
            return count == 1;
        }
    }
}
