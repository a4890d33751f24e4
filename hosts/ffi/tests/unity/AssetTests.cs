using System;
using System.IO;
using System.Linq;
using System.Threading;
using Loopwood;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

/// Importing, and the bank, cue and looper components that play assets.
sealed class AssetTests : Test
{
    const string Beep = "(version: 1, sounds: [(name: \"beep\", key: 60, file: \"..\\\\Sons\\\\BIP é.wav\")])";

    static string SavedSong => Path.Combine(Application.persistentDataPath, "loop.ron");

    static void Write(string path, byte[] contents)
    {
        path = FileUtil.GetPhysicalPath(path);
        Directory.CreateDirectory(Path.GetDirectoryName(path));
        File.WriteAllBytes(path, contents);
    }

    /// Writes one second of a sine, as a 16-bit WAV file.
    static void WriteSine(string path, double hertz)
    {
        var bytes = new MemoryStream();
        var wav = new BinaryWriter(bytes);
        void Chunk(string tag, params int[] words) { wav.Write(tag.ToCharArray()); Array.ForEach(words, wav.Write); }
        Chunk("RIFF", 36 + 96000);
        Chunk("WAVEfmt ", 16, 0x10001, 48000, 96000, 0x100002);
        Chunk("data", 96000);
        for (int frame = 0; frame < 48000; frame++) wav.Write((short)(16000 * Math.Sin(2 * Math.PI * hertz * frame / 48000)));
        Write(path, bytes.ToArray());
    }

    static AssetImportContext Import(string path, string text)
    {
        Write(path, System.Text.Encoding.UTF8.GetBytes(text));
        var context = new AssetImportContext(path);
        new RonImporter().OnImportAsset(context);
        return context;
    }

    static void CheckPitch(float[] stereo, double hertz)
    {
        float[] left = stereo.Where((_, i) => i % 2 == 0).ToArray();
        int rises = Enumerable.Range(1, left.Length - 1).Count(i => left[i - 1] < -1e-3 && left[i] >= -1e-3);
        Check(Math.Abs(rises - hertz * left.Length / 48000) <= 2, $"{rises} cycles are {hertz} Hz");
    }

    LoopwoodInstrument LoadLooper(PresetAsset preset = null, SongAsset song = null)
    {
        var drum = Add<LoopwoodInstrument>();
        drum.asset = preset;
        Add<LoopwoodLooper>().song = song;
        Load();
        return drum;
    }

    /// Ends the scene, and keeps the assets.
    static void Quit()
    {
        foreach (MonoBehaviour script in World.Scripts) UnityEngine.Object.Destroy(script);
    }

    public void APresetPlaysWithoutItsFilesAndFollowsAnImport()
    {
        WriteSine("Assets/sons/bip é.wav", 500);
        var preset = (PresetAsset)Import("Assets/Kits/beep.ron", "\uFEFF" + Beep).mainObject;
        WriteSine("Assets/sons/bip é.wav", 1000);
        var changed = (PresetAsset)Import("Assets/Kits/beep.ron", Beep).mainObject;
        Directory.Delete(FileUtil.GetPhysicalPath("Assets"), true);
        var drum = Add<LoopwoodInstrument>();
        drum.asset = preset;
        Load();
        drum.Instrument.Strike("beep", 1);
        CheckPitch(Mix(0.9), 500);
        Mix();
        drum.asset = changed;
        Frame();
        drum.Instrument.Strike("beep", 1);
        CheckPitch(Mix(0.9), 1000);
    }

    public void AMissingSampleIsReportedAndWatchedFor()
    {
        AssetImportContext import = Import("Packages/org.game/Kits/beep.ron", Beep);
        CheckLogged("BIP é.wav");
        Check(!import.mainObject && import.Dependencies.Contains("Packages/org.game/Sons/BIP é.wav"), "it waits");
        Check(Import("Assets/script.ron", "(version: 1, steps: [])").mainObject is TextAsset, "a script is text");
        Check(Import("Assets/other.ron", "[Settings(a: 1)]").mainObject is TextAsset, "another program's file is text");
        Import("Assets/broken.ron", "(version: 1,\n sounds: [");
        CheckLogged("broken.ron:2");
    }

    public void ACueFadesWithoutRestartingAndStopsWithItsObject()
    {
        WriteSine("Assets/hum.wav", 500);
        var (cue, bank) = (Add<LoopwoodCue>(), Add<LoopwoodBank>());
        bank.asset = (BankAsset)Import("Assets/bank.ron",
            "(version: 1, cues: [(name: \"hum\", file: \"hum.wav\", looping: true)])").mainObject;
        (cue.cue, cue.spatial) = ("hum", false);
        string started = "";
        bank.cueStarted.AddListener(name => started += name);
        Load();
        Mix();
        double full = Level(Mix());
        cue.volume = 0.25f;
        Frame();
        Mix();
        Check(full > 0.01 && Math.Abs(Level(Mix()) / full - 0.25) < 0.01, "it falls to a quarter");
        HearAll();
        Check(started == "hum", "it has started once: " + started);
        cue.enabled = false;
        Mix();
        Check(Level(Mix()) == 0, "it has stopped");
    }

    public void ABankPlaysItsSchemeWhileItIsEnabled()
    {
        var bank = Add<LoopwoodBank>();
        (bank.scheme, bank.hour) = ("night", 23);
        Load();
        Check(Level(Mix(3)) > 1e-4 && output.Engine.GetSetting("Hour(0)") == 23, "the night sounds");
        bank.enabled = false;
        Mix(20);
        Check(Level(Mix()) == 0, "it has faded");
    }

    public void ASongOpensPlaysAndRaisesEvents()
    {
        WriteSine("Assets/Sons/BIP é.wav", 500);
        Import("Assets/Kits/beep.ron", Beep);
        var looper = Add<LoopwoodLooper>();
        looper.song = (SongAsset)Import("Assets/song.ron",
            "(version: 1, tempo: 120, instruments: {\"beeper\": \"Kits/beep.ron\"}, sections: [(name: \"verse\", " +
            "bars: 1, recordings: [(notes: {\"beeper\": [(0, \"beep\", 1)]})])])").mainObject;
        looper.playOnStart = true;
        var named = Add<LoopwoodInstrument>();
        (named.instrumentName, named.preset) = ("beeper", "");
        string heard = "";
        looper.beat.AddListener((bar, beat) => heard += beat);
        named.noteStarted.AddListener((key, velocity) => heard += "!");
        Load();
        CheckPitch(Mix(0.9), 500);
        HearAll();
        Check(heard == "!01", "the note and two beats are heard: " + heard);
        Quit();
        Check(Directory.GetFiles(Application.persistentDataPath).Length == 0, "an unchanged song is not saved");
    }

    public void SleepKeepsTheLoopAndTheTakeAndSavesThem()
    {
        LoopwoodInstrument drum = LoadLooper();
        BeginTake(drum);
        ulong frames = output.Engine.Stats.Frames;
        World.Sleep(true);
        Check(File.ReadAllText(SavedSong).Contains("snare"), "the take is on the disk, in case Android ends the app");
        Mix(10);
        Check(output.Engine.Stats.Frames == frames, "the loop waits");
        World.Sleep(false);
        Mix(0.05);
        drum.Instrument.Strike("kick", 1);
        Mix(4);
        Check(RecordedNotes() == 2, "the take has the notes from before and after");
    }

    public void WorkIsSavedAsItIsMadeAndKeepsEachPresetThatItPlayed()
    {
        WriteSine("Assets/Sons/BIP é.wav", 500);
        LoopwoodInstrument drum = LoadLooper((PresetAsset)Import("Assets/Kits/beep.ron", Beep).mainObject);
        BeginTake(drum, "beep");
        HearAll();
        Check(SpinWait.SpinUntil(() => File.Exists(SavedSong), 60000), "another thread saves it");
        output.Engine.Looper.FinishTake();
        drum.asset = null;
        Frame();
        Quit();

        drum = LoadLooper();
        output.Engine.Looper.Play();
        Mix(0.1);
        CheckPitch(Mix(0.5), 500);
        drum.Instrument.Strike("snare", 1); // Live notes play the component's preset, and not the song's.
    }

    public void ChangingSongsKeepsEachInItsOwnFile()
    {
        SongAsset Song(string place) => (SongAsset)Import($"Assets/{place}/song.ron",
            $"(version: 1, sections: [(name: \"{place}\", bars: 1)])").mainObject;
        LoopwoodInstrument drum = LoadLooper(song: Song("Forest"));
        var looper = UnityEngine.Object.FindObjectOfType<LoopwoodLooper>();
        BeginTake(drum);
        string forest = looper.SavePath;
        looper.Open(Song("Cave"));
        looper.Undo();
        BeginTake(drum, "kick");
        string cave = looper.SavePath;
        looper.Open(null);
        Mix();
        Check(RecordedNotes() == 0, "with no song, the loop is empty");
        string[] texts = { File.ReadAllText(forest), File.ReadAllText(cave) };
        Check(texts[0].Contains("snare") && !texts[0].Contains("kick"), "the first has its take");
        Check(texts[1].Contains("Cave") && texts[1].Contains("kick") && !texts[1].Contains("snare"), "so has the second");
    }

    public void WithAutosaveOffChangingSongsWritesNothing()
    {
        LoopwoodInstrument drum = LoadLooper();
        var looper = UnityEngine.Object.FindObjectOfType<LoopwoodLooper>();
        BeginTake(drum);
        looper.autosave = false;
        File.WriteAllText(SavedSong, "as it was");
        looper.Open(null);
        Check(File.ReadAllText(SavedSong) == "as it was", "the file is untouched");
    }

    public void ASavedSongIsNeverReplacedByAnother()
    {
        File.WriteAllText(SavedSong, "(version: 1, damaged");
        BeginTake(LoadLooper());
        CheckLogged("left as it is");
        World.ReloadScripts();
        Frame();
        string second = SavedSong.Replace(".ron", "-2.ron");
        Check(UnityEngine.Object.FindObjectOfType<LoopwoodLooper>().SavePath == second, "saving goes on after a reload");
        output.Engine.Looper.Parse("(version: 1, sections: [(name: \"other\", bars: 1)])");
        Quit();
        Check(File.ReadAllText(SavedSong) == "(version: 1, damaged", "the damaged file is kept");
        Check(File.ReadAllText(second).Contains("snare"), "a script's song does not replace the player's");
    }
}
