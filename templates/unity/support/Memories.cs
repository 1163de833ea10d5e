/// <summary>An NPC's rules and memory, which passes by name between the compiled rules and behaviour JSON.</summary>
public abstract class Memories
{
    internal readonly Layout Layout;
    internal BrainRunner Runner;
    private readonly double[] slots, mirrored;
    private BrainRunner compiled;  // stands in for the compiled memory wherever names are needed
    private int[] twins;  // for each compiled state, its slot in the behaviour JSON; for other slots, -1

    private protected Memories(Layout layout) =>
        (Layout, slots, mirrored) = (layout, new double[layout.Declared.Slots.Count], new double[layout.Declared.Slots.Count]);

    /// <summary>Whether behaviour JSON runs in place of the compiled rules.</summary>
    public bool RunsJson => Runner != null;

    /// <summary>Why the last Load was refused, or null if it was not.</summary>
    public string Error { get; private set; }

    /// <summary>The parts of the memory that the last Load, Unload or LoadMemory could not carry over.</summary>
    public IReadOnlyList<string> StartedFresh { get; private set; } = Array.Empty<string>();

    private protected uint LifeSeed { get; private set; }

    /// <summary>Runs behaviour JSON from now on. If it is refused, Error says why and the old behaviour stays.</summary>
    public bool Load(string json)
    {
        Tuple<string, BrainFile> loaded = Layout.LastLoaded;
        if (loaded == null || loaded.Item1 != json)
        {
            if (!BrainFile.TryLoad(json, out BrainFile file, out string error, Layout.InJson))
            {
                Error = error;
                return false;
            }
            Layout.LastLoaded = loaded = Tuple.Create(json, file);
        }
        SwitchTo(loaded.Item2);
        return true;
    }

    /// <summary>Goes back to the compiled rules.</summary>
    public void Unload() => SwitchTo(null);

    /// <summary>The memory as JSON, for a saved game. It goes by name, so it outlasts edits to the rules.</summary>
    public string SaveMemory() => Holder().SaveMemory();

    /// <summary>Takes what SaveMemory gave. If that is not a JSON object, it throws a FormatException.</summary>
    public void LoadMemory(string json)
    {
        BrainRunner holder = Holder();
        StartedFresh = holder.LoadMemory(json);
        CopyBack(holder);
    }

    /// <summary>Each state of the running rules, as "potions = 3".</summary>
    public IEnumerable<string> States()
    {
        BrainRunner holder = Holder();
        return holder.Brain.States.Select(state => state.Key + " = " + Column.Json(state.Value, holder.State(state.Key)).Trim('"')).ToArray();
    }

    protected virtual void ReadMemory(double[] slots) { }

    protected virtual void WriteMemory(double[] slots) { }

    private protected void Forget(uint seed)
    {
        LifeSeed = seed;
        for (int slot = 0; slot < slots.Length; slot++)
            slots[slot] = Layout.Declared.AllSlots[slot].Role == "seed" ? seed : Layout.Declared.AllSlots[slot].Default;
        WriteMemory(slots);
        Runner?.Restart(seed);
        if (Runner != null) CopyBack(Runner);
    }

    // A runner with the whole memory, including the states that the game has set since the last decision.
    private protected BrainRunner Holder()
    {
        BrainRunner holder = Runner ?? (compiled ??= new BrainRunner(Layout.Declared));
        ReadMemory(slots);
        for (int slot = 0; slot < slots.Length; slot++)
        {
            if (Runner == null) holder.SetSlot(slot, slots[slot]);
            else if (twins[slot] >= 0 && !slots[slot].Equals(mirrored[slot]))
                holder.SetSlot(twins[slot], Translated(slots[slot], Layout.Declared.AllSlots[slot], holder.Brain.AllSlots[twins[slot]], holder.Slot(twins[slot])));
        }
        return holder;
    }

    private protected void CopyBack(BrainRunner holder)
    {
        for (int slot = 0; slot < slots.Length; slot++)
        {
            if (Runner == null) slots[slot] = holder.Slot(slot);
            else if (twins[slot] >= 0)
                mirrored[slot] = slots[slot] = Translated(holder.Slot(twins[slot]), holder.Brain.AllSlots[twins[slot]], Layout.Declared.AllSlots[slot], slots[slot]);
        }
        WriteMemory(slots);
    }

    private void SwitchTo(BrainFile file)
    {
        BrainRunner old = Holder(), next = new BrainRunner(file ?? Layout.Declared, LifeSeed);
        StartedFresh = next.LoadMemory(old.SaveMemory());
        if (!old.Brain.Slots.Where((slot, at) => slot.Role is "current" or "has_decided" && !old.Slot(at).Equals(slot.Default)).Any())
        {
            // Before its first decision an NPC has nothing to lose, and its states start as the new rules say.
            StartedFresh = Array.Empty<string>();
            foreach (var (name, state) in next.Brain.States)
                if (old.Brain.States.TryGetValue(name, out BrainVariable was) && old.State(name) == was.Default) next.SetState(name, state.Default);
        }
        twins = Array.ConvertAll(Layout.Declared.AllSlots, own =>
            Array.FindIndex(next.Brain.AllSlots, slot => slot.Role == "state" && (slot.Role, slot.Owner, slot.Type) == (own.Role, own.Owner, own.Type)));
        (Runner, Error) = (file == null ? null : next, null);
        CopyBack(next);
    }

    private static double Translated(double value, BrainVariable from, BrainVariable to, double otherwise)
    {
        for (int at = 0; at < to.Members.Count; at++)
            if (to.Members[at].Name == from.MemberNumbered(value)?.Name) return to.Members[at].Number;
        return to.Members.Count == 0 ? value : otherwise;
    }
}
