using System;
using static Loopwood.Interop;

namespace Loopwood
{
    public sealed unsafe partial class Looper
    {
        /// <summary>The lock that is held while a song is opened.</summary>
        internal readonly object Opening = new object();

        /// <summary>The number of songs that have been opened, by which an autosave knows its own.</summary>
        internal volatile int SongsOpened;

        /// <summary>Stops the loop, and replaces the song with a song file.</summary>
        public void Load(string path) => Open(() =>
        {
            fixed (byte* pathText = Utf8(path))
                return Native.lw_song_load(engine.Handle, pathText);
        });

        /// <summary>Stops the loop, and replaces the song with one of the engine's assets.</summary>
        public void LoadAsset(string path) => Open(() =>
        {
            fixed (byte* pathText = Utf8(path))
                return Native.lw_song_load_asset(engine.Handle, pathText);
        });

        /// <summary>
        /// Loads an untrusted song, which may not refer to any file outside its own folder.
        /// </summary>
        public void LoadConfined(string path) => Open(() =>
        {
            fixed (byte* pathText = Utf8(path))
                return Native.lw_song_load_confined(engine.Handle, pathText);
        });

        /// <summary>
        /// Loads an untrusted song from text, which is treated as the contents of the file at the
        /// given path.
        /// </summary>
        public void Parse(string song, string path = "song.ron") => Open(() =>
        {
            fixed (byte* songText = Utf8(song), pathText = SecondUtf8(path))
                return Native.lw_song_parse(engine.Handle, songText, pathText);
        });

        /// <summary>
        /// Returns the text that <see cref="Save"/> would write to the path, for <see cref="Parse"/>.
        /// Once you have stored it, perform <c>MarkSaved</c>.
        /// </summary>
        public string ToText(string path = "song.ron") => ReadText((text, capacity, size) =>
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_text(engine.Handle, pathText, text, capacity, size).Check();
        });

        /// <summary>
        /// True if the song has recordings, and has changed since it was opened or saved.
        /// </summary>
        public bool HasUnsavedWork
        {
            get { bool value; Native.lw_song_has_unsaved_work(engine.Handle, &value).Check(); return value; }
        }

        /// <summary>
        /// Saves the song, including the notes of any take in progress. A failure leaves an
        /// existing file unchanged.
        /// </summary>
        public void Save(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_save(engine.Handle, pathText).Check();
        }

        void Open(Func<Status> load)
        {
            lock (Opening)
            {
                load().Check();
                SongsOpened++;
            }
        }
    }
}
