using System;
using System.IO;
using System.Threading.Tasks;

namespace Loopwood
{
    /// <summary>
    /// Keeps a looper's song in a file. It never replaces a file that it could not open. Saving
    /// stops when another song is opened, so that song cannot overwrite this file.
    /// </summary>
    sealed class Autosave
    {
        // With the time that a write takes, a crash then loses less than a second.
        const double SecondsBetweenSaves = 0.4;

        readonly Looper looper;
        readonly string path;
        readonly ulong songNumber;
        readonly Action<string> report;
        Task saving = Task.CompletedTask;
        double nextSave;
        bool isWorthSaving;
        volatile bool isFailing;

        /// <summary>Saves to a path. Problems go to <paramref name="report"/>, on any thread.</summary>
        public Autosave(Looper looper, string path, Action<string> report)
        {
            this.looper = looper;
            this.report = report;
            this.path = path;
            songNumber = looper.SongNumber;
            isWorthSaving = File.Exists(path);
        }

        public bool HasEnded => looper.SongNumber != songNumber;

        /// <summary>
        /// Opens the first of <c>stem.ron</c>, <c>stem-2.ron</c> and so on that can be opened, or stops
        /// at the first that does not exist. Returns its path.
        /// </summary>
        public static string OpenFirstUsable(Looper looper, string stem, Action<string> report)
        {
            for (int number = 1; ; number++)
            {
                string path = number == 1 ? $"{stem}.ron" : $"{stem}-{number}.ron";
                if (!File.Exists(path)) return path;
                try
                {
                    looper.Load(path);
                    return path;
                }
                catch (LoopwoodException error)
                {
                    report($"a saved song cannot be opened, and is left as it is: {error.Message}");
                }
            }
        }

        /// <summary>Saves new work on another thread, because a disk can take longer than a frame.</summary>
        public void Update(double now)
        {
            if (now < nextSave || !saving.IsCompleted) return;
            nextSave = now + SecondsBetweenSaves;
            if (HasEnded || !looper.HasUnsavedWork) return;
            isWorthSaving = true;
            saving = Task.Run((Action)Write);
        }

        /// <summary>
        /// Saves on this thread, unless the player has never changed the song. Returns false if the
        /// open song has work that is not in the file.
        /// </summary>
        public bool SaveNow()
        {
            saving.Wait();
            if (HasEnded) return false;
            isWorthSaving |= looper.HasUnsavedWork;
            if (isWorthSaving) Write();
            return !isFailing;
        }

        void Write()
        {
            try
            {
                looper.SaveIfOpen(songNumber, path);
                isFailing = false;
            }
            catch (LoopwoodException error)
            {
                // The song stays unsaved, so the write is tried again. One message is enough.
                if (!isFailing) report($"the song is not saved: {error.Message}");
                isFailing = true;
            }
        }
    }
}
