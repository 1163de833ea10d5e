// The little of Unity that the kit uses, with Unity's own signatures. What is named for tests is not Unity's.
using System;

namespace UnityEngine
{
    public class Object
    {
        public string name { get; set; }
    }

    public class Component : Object { }
    public class Behaviour : Component { }
    public class MonoBehaviour : Behaviour { }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public class TextAsset : Object
    {
        public string TextForTests;
        public TextAsset(string text) => TextForTests = text;
        public string text => TextForTests;
    }

    public class Time
    {
        public static float DeltaForTests;
        public static float deltaTime => DeltaForTests;
    }

    public class Application
    {
        public static bool isPlaying => true;
        public static string FolderForTests;
        public static string persistentDataPath => FolderForTests;
        public static event Action quitting;
        public static void QuitForTests() => quitting?.Invoke();
    }

    public class Debug
    {
        public static void Log(object message, Object context) => Console.WriteLine("log: " + message);
        public static void LogError(object message, Object context) => Console.WriteLine("error: " + message);
    }

    public enum RuntimeInitializeLoadType { AfterSceneLoad, BeforeSceneLoad, AfterAssembliesLoaded, BeforeSplashScreen, SubsystemRegistration }

    [AttributeUsage(AttributeTargets.Method)]
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    public sealed class GUILayoutOption { }
    public sealed class SerializeField : Attribute { }
    public sealed class HideInInspector : Attribute { }

    public interface ISerializationCallbackReceiver
    {
        void OnBeforeSerialize();
        void OnAfterDeserialize();
    }

    public abstract class PropertyAttribute : Attribute { }

    public class TooltipAttribute : PropertyAttribute
    {
        public readonly string tooltip;
        public TooltipAttribute(string tooltip) => this.tooltip = tooltip;
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class RangeAttribute : PropertyAttribute
    {
        public readonly float min, max;
        public RangeAttribute(float min, float max) => (this.min, this.max) = (min, max);
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class MinAttribute : PropertyAttribute
    {
        public MinAttribute(float min) { }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class CreateAssetMenuAttribute : Attribute
    {
        public string menuName { get; set; }
        public string fileName { get; set; }
    }
}

namespace UnityEngine.Serialization
{
    [AttributeUsage(AttributeTargets.Field, AllowMultiple = true)]
    public class FormerlySerializedAsAttribute : Attribute
    {
        public FormerlySerializedAsAttribute(string oldName) { }
    }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();
    public delegate void UnityAction<T0>(T0 arg0);

    [Serializable]
    public class UnityEvent
    {
        private UnityAction calls;
        public void AddListener(UnityAction call) => calls += call;
        public void RemoveListener(UnityAction call) => calls -= call;
        public void Invoke() => calls?.Invoke();
    }

    [Serializable]
    public class UnityEvent<T0>
    {
        private UnityAction<T0> calls;
        public void AddListener(UnityAction<T0> call) => calls += call;
        public void RemoveListener(UnityAction<T0> call) => calls -= call;
        public void Invoke(T0 arg0) => calls?.Invoke(arg0);
    }
}

namespace UnityEditor
{
    public enum MessageType { None, Info, Warning, Error }

    public class Editor : UnityEngine.ScriptableObject
    {
        public UnityEngine.Object target { get; set; }
        public virtual void OnInspectorGUI() { }
        public virtual bool RequiresConstantRepaint() => false;
        public bool DrawDefaultInspector() => false;
    }

    public class CustomEditor : Attribute
    {
        public CustomEditor(Type inspectedType, bool editorForChildClasses) { }
    }

    public sealed class CanEditMultipleObjects : Attribute { }

    public class AssetPostprocessor { }

    public sealed class EditorGUILayout
    {
        public static void LabelField(string label, string label2, params UnityEngine.GUILayoutOption[] options) =>
            Console.WriteLine($"{label}: {label2}");

        public static void HelpBox(string message, MessageType type) => Console.WriteLine($"[{type}] {message}");
    }
}
