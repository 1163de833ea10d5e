/// <summary>The part of an agent that is the same for every brain.</summary>
public abstract class Agent : MonoBehaviour
{
    private static readonly Dictionary<Layout, Recording> Recordings = new Dictionary<Layout, Recording>();

    // With domain and scene reload off, the editor hands an agent's fields on from one play to the next.
    private static int plays;

    [Tooltip("At 0 it decides in every frame."), Min(0f)]
    public float DecisionsPerSecond = 10f;

    [Tooltip("For its random choices. At 0 each agent gets its own.")]
    public int Seed;

    [Tooltip("Optional: behaviour JSON to run in place of the compiled rules. It is reloaded when it changes.")]
    public TextAsset BehaviourJson;

    [Tooltip("Logs each decision for `treegen show --replay`. The console says where.")]
    public bool Record;

    /// <summary>Raised just before each decision: the time to fill in the inputs.</summary>
    public UnityEvent Sensing = new UnityEvent();

    [NonSerialized] private Mind mind;
    [NonSerialized] private TextAsset loaded;
    [NonSerialized] private int importsSeen, playSeen;
    [NonSerialized] private bool wasRecording;

    // The editor counts imports here, so that no agent has to poll its file.
    internal static int Imports { get; set; }

    protected internal Mind RunningMind
    {
        get
        {
            if (mind != null && playSeen == plays) return mind;
            (playSeen, loaded, wasRecording) = (plays, null, false);
            return mind = NewMind(unchecked((uint)(Seed != 0 ? Seed : GetHashCode())));
        }
    }

    /// <summary>Lets time pass, and decides if it is due. Update calls this.</summary>
    public void Tick(float seconds)
    {
        if (!RunningMind.IsDue(seconds, DecisionsPerSecond, out float dt)) return;
        FollowBehaviourJson();
        if (Record != wasRecording) FollowRecord();
        MakeDecision(dt);
    }

    /// <summary>Ticks with the frame's time, unless the game is paused. Override it to use another clock.</summary>
    protected virtual void Update()
    {
        if (Time.deltaTime > 0) Tick(Time.deltaTime);
    }

    protected abstract Mind NewMind(uint seed);

    protected abstract Recording NewRecorder(string folder);

    protected abstract void MakeDecision(float dt);

    // .NET Standard cannot see a List as a span.
    protected static ReadOnlySpan<T> CopiedItems<T>(List<T> items, ref T[] copy)
    {
        if (items == null) return default;
        if (copy.Length < items.Count) copy = new T[items.Capacity];
        items.CopyTo(copy);
        return copy.AsSpan(0, items.Count);
    }

    [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
    private static void CountPlay()
    {
        plays++;
        CloseRecordings();
    }

    private static void CloseRecordings()
    {
        Application.quitting -= CloseRecordings;
        foreach (Recording each in Recordings.Values) each.Dispose();
        Recordings.Clear();
    }

    private void FollowRecord()
    {
        wasRecording = Record;
        if (Record && !Recordings.ContainsKey(mind.Layout))
        {
            if (Recordings.Count == 0) Application.quitting += CloseRecordings;
            Recordings[mind.Layout] = NewRecorder(Path.Combine(Application.persistentDataPath, "Recordings"));
            Debug.Log("Recording to " + Recordings[mind.Layout].FilePath, this);
        }
        mind.Name ??= name;
        mind.Recording = Record ? Recordings[mind.Layout] : null;
    }

    private void FollowBehaviourJson()
    {
        if (BehaviourJson == loaded && (loaded == null || importsSeen == Imports)) return;
        (loaded, importsSeen) = (BehaviourJson, Imports);
        string earlier = mind.Error;
        if (loaded == null) mind.Unload();
        else if (!mind.Load(loaded.text) && mind.Error != earlier)
            Debug.LogError($"{loaded.name} was refused, so the old behaviour stays: {mind.Error}", this);
        if (mind.Error == null && mind.StartedFresh.Count > 0)
            Debug.Log("With the new rules, these start fresh: " + string.Join(", ", mind.StartedFresh), this);
    }
}
