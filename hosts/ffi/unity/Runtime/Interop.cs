using System;
using System.Text;

namespace Loopwood
{
    /// <summary>
    /// The error for a call that the library refused. The call changed nothing, and the engine
    /// keeps playing.
    /// </summary>
    public sealed class LoopwoodException : Exception
    {
        internal LoopwoodException(Status status, string message) : base(message) { Status = status; }

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }

    /// <summary>
    /// Passes text and errors across the native boundary, with no garbage unless a call fails.
    /// </summary>
    internal static unsafe class Interop
    {
        [ThreadStatic] static byte[] first;
        [ThreadStatic] static byte[] second;

        public static void Check(this Status status)
        {
            if (status == Status.Ok) return;
            byte* message = Native.lw_last_error();
            int length = 0;
            while (message[length] != 0) length++;
            throw new LoopwoodException(status, Encoding.UTF8.GetString(message, length));
        }

        /// <summary>
        /// Checks the status of a call that frees something. A stale handle is allowed, because
        /// destroying the engine may already have freed the object.
        /// </summary>
        public static void CheckUnlessGone(this Status status)
        {
            if (status != Status.StaleHandle) status.Check();
        }

        public static int Flag(bool on) => on ? 1 : 0;

        /// <summary>Returns the number of array elements that a native call filled.</summary>
        public static int Filled(uint count, Array array) => (int)Math.Min(count, (uint)array.Length);

        /// <summary>
        /// Encodes a call's first text argument, in a buffer that this thread's next call reuses.
        /// </summary>
        public static byte[] Utf8(string text) => Encode(text, ref first);

        public static byte[] SecondUtf8(string text) => Encode(text, ref second);

        static byte[] Encode(string text, ref byte[] buffer)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("text may not hold a zero character");
            int size = Encoding.UTF8.GetByteCount(text) + 1;
            if (buffer == null || buffer.Length < size) buffer = new byte[Math.Max(size, 256)];
            buffer[Encoding.UTF8.GetBytes(text, 0, text.Length, buffer, 0)] = 0;
            return buffer;
        }
    }
}
