// A stand-in for the Unity editor's asset pipeline, and for its loading of prefabs.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using UnityEngine;

namespace UnityEditor
{
    public static class FileUtil
    {
        public static string Project { get; set; }
        public static string GetPhysicalPath(string path) => Path.Combine(Project, path);
    }

    /// Reads as much of Unity's YAML as the sample uses. An unknown script or field is an error.
    public static class Prefabs
    {
        public static Dictionary<string, GameObject> Instantiate(string package, string path, Assembly scripts)
        {
            Dictionary<string, Type> types = Directory.GetFiles(package + "/Runtime", "*.cs.meta", SearchOption.AllDirectories)
                .ToDictionary(
                    meta => Find(File.ReadAllText(meta), @"guid: (\w+)"),
                    meta => scripts.GetType("Loopwood." + Path.GetFileName(meta).Split('.')[0]));
            var documents = Regex.Split(File.ReadAllText($"{package}/{path}"), "^--- ", RegexOptions.Multiline).Skip(1)
                .ToLookup(text => Find(text, @"\n(\w+):"));
            var made = new Dictionary<string, object>();
            string Id(string text) => Find(text, @"&(\d+)");
            object Linked(string text, string field) =>
                made.TryGetValue(Find(text, field + @": \{fileID: (\d+)"), out object it) ? it : null;

            foreach (string text in documents["GameObject"]) made[Id(text)] = new GameObject(Find(text, "m_Name: (.*)"));
            foreach (string text in documents["Transform"]) made[Id(text)] = ((GameObject)Linked(text, "m_GameObject")).transform;
            foreach (string text in documents["Transform"])
            {
                var transform = (Transform)made[Id(text)];
                float[] at = "xyz".Select(axis => Number(Find(text, $@"m_LocalPosition: .*{axis}: ([-.\d]+)"))).ToArray();
                transform.localPosition = new Vector3(at[0], at[1], at[2]);
                transform.parent = (Transform)Linked(text, "m_Father");
            }
            foreach (string text in documents["MonoBehaviour"])
            {
                Component script = ((GameObject)Linked(text, "m_GameObject")).AddDisabled(types[Find(text, @"guid: (\w+)")]);
                SetFields(script, text, "  ", made);
            }
            return made.Values.OfType<GameObject>().GroupBy(it => it.name).ToDictionary(it => it.Key, it => it.First());
        }

        static object SetFields(object target, string text, string indent, Dictionary<string, object> made)
        {
            foreach (Match line in Regex.Matches(text, $@"^{indent}(?!m_)(\w+): ?(.*)((?:\n{indent} .*)*)", RegexOptions.Multiline))
            {
                FieldInfo field = target.GetType().GetField(line.Groups[1].Value) ?? throw new Exception("no field " + line);
                string value = line.Groups[2].Value;
                Type type = field.FieldType;
                field.SetValue(target,
                    type == typeof(string) ? value
                    : type == typeof(float) ? Number(value)
                    : type == typeof(bool) ? value == "1"
                    : type.IsEnum ? Enum.Parse(type, value)
                    : type.IsValueType ? SetFields(field.GetValue(target), line.Groups[3].Value, indent + "  ", made)
                    : made[Find(value, @"(\d+)")]);
            }
            return target;
        }

        static string Find(string text, string pattern) => Regex.Match(text, pattern).Groups[1].Value;
        static float Number(string text) => float.Parse(text, CultureInfo.InvariantCulture);
    }
}

namespace UnityEditor.AssetImporters
{
    public sealed class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string extension) { }
    }

    public abstract class ScriptedImporter
    {
        public abstract void OnImportAsset(AssetImportContext context);
    }

    public sealed class AssetImportContext
    {
        public readonly List<string> Dependencies = new List<string>();
        public AssetImportContext(string path) { assetPath = path; }
        public string assetPath { get; }
        public UnityEngine.Object mainObject { get; private set; }
        public void DependsOnSourceAsset(string path) => Dependencies.Add(path);
        public void LogImportError(string message) => Debug.LogError(message);
        public void AddObjectToAsset(string identifier, UnityEngine.Object added) { }

        public void SetMainObject(UnityEngine.Object main)
        {
            mainObject = main;
            main.name = Path.GetFileNameWithoutExtension(assetPath);
        }
    }
}
