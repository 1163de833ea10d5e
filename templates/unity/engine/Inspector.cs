[CustomEditor(typeof(Agent), true), CanEditMultipleObjects]
internal sealed class Inspector : Editor
{
    public override bool RequiresConstantRepaint() => Application.isPlaying;

    public override void OnInspectorGUI()
    {
        DrawDefaultInspector();
        if (!Application.isPlaying) return;
        Mind mind = ((Agent)target).RunningMind;
        if (mind.Error != null) EditorGUILayout.HelpBox("The behaviour JSON was refused: " + mind.Error, MessageType.Error);
        foreach (string state in mind.States()) EditorGUILayout.LabelField("State", state);
        EditorGUILayout.LabelField("Last decisions", mind.RunsJson ? "by behaviour JSON" : "by the compiled rules");
        EditorGUILayout.HelpBox(string.Join("\n", mind.History()), MessageType.None);
    }
}

internal sealed class Watcher : AssetPostprocessor
{
    private static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom) =>
        Agent.Imports++;
}
