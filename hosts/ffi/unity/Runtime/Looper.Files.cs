using static Loopwood.Interop;

namespace Loopwood
{
    public sealed unsafe partial class Looper
    {
        /// <summary>
        /// A number that identifies the open song. It changes when another song is opened. If that replaced
        /// unsaved work, undo brings back the old song with its number.
        /// </summary>
        public ulong SongNumber
        {
            get { ulong value; Native.lw_song_number(engine.Handle, &value).Check(); return value; }
        }

        /// <summary>Stops the loop, and replaces the song with a song file.</summary>
        public void Load(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_load(engine.Handle, pathText).Check();
        }

        /// <summary>Stops the loop, and replaces the song with one of the engine's assets.</summary>
        public void LoadAsset(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_load_asset(engine.Handle, pathText).Check();
        }

        /// <summary>
        /// Loads an untrusted song, which may not refer to any file outside its own folder.
        /// </summary>
        public void LoadConfined(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_load_confined(engine.Handle, pathText).Check();
        }

        /// <summary>
        /// Loads an untrusted song from text, which is treated as the contents of the file at the
        /// given path.
        /// </summary>
        public void Parse(string song, string path = "song.ron")
        {
            fixed (byte* songText = Utf8(song), pathText = SecondUtf8(path))
                Native.lw_song_parse(engine.Handle, songText, pathText).Check();
        }

        /// <summary>
        /// Returns the text that <see cref="Save"/> would write to the path, for <see cref="Parse"/>.
        /// Perform <c>MarkSaved</c> straight away, and keep the text until you have stored it. This throws
        /// if the song has audio that has not been saved beside the path.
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
        /// Saves the song, including any take in progress. Its audio goes in a folder beside it. A
        /// failure leaves an existing song unchanged.
        /// </summary>
        public void Save(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_save(engine.Handle, pathText).Check();
        }

        /// <summary>Works like <see cref="Save"/>, but the song still counts as unsaved.</summary>
        public void SaveCopy(string path)
        {
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_save_copy(engine.Handle, pathText).Check();
        }

        /// <summary>
        /// Works like <see cref="Save"/>, but does nothing unless the open song has this number. Returns
        /// true if it saved.
        /// </summary>
        public bool SaveIfOpen(ulong songNumber, string path)
        {
            bool saved;
            fixed (byte* pathText = Utf8(path))
                Native.lw_song_save_if_open(engine.Handle, songNumber, pathText, &saved).Check();
            return saved;
        }
    }
}
