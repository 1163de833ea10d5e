// Puts each kit of its own assembly through random play, by the compiled rules, by its JSON, and by each in turn.
// The last of these is recorded, and each learner's rules are written beside the JSON.
using System;
using System.Collections;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEngine;

static class Program
{
    static readonly Random Chance = new Random(1);

    static object Any(Type type)
    {
        if (Nullable.GetUnderlyingType(type) is Type known) return Chance.Next(4) == 0 ? null : Any(known);
        if (type.IsEnum) return Enum.GetValues(type).GetValue(Chance.Next(Enum.GetValues(type).Length));
        if (type == typeof(bool)) return Chance.Next(2) == 0;
        if (type.IsPrimitive) return Convert.ChangeType(Chance.Next(-8, 40) / 4f, type);
        object made = Activator.CreateInstance(type);
        if (made is IList list)
        {
            for (int left = Chance.Next(6); left > 0; left--) list.Add(Any(type.GenericTypeArguments[0]));
            return list;
        }
        foreach (FieldInfo field in type.GetFields()) field.SetValue(made, Any(field.FieldType));
        foreach (PropertyInfo each in type.GetProperties().Where(each => each.CanWrite)) each.SetValue(made, Any(each.PropertyType));
        return made;
    }

    static object Call(object target, string name, params object[] arguments) =>
        target.GetType().GetMethods().Single(method => method.Name == name).Invoke(target, arguments);

    static object Get(object target, string name) => target.GetType().GetProperty(name).GetValue(target);

    static void Set(object target, string name, object value) => target.GetType().GetField(name).SetValue(target, value);

    static void Main(string[] paths)
    {
        foreach (string path in paths)
        {
            Application.FolderForTests = Path.ChangeExtension(path, null);
            Type Own(string role) => Type.GetType("Treegen." + Path.GetFileNameWithoutExtension(path) + role, true);
            object[] agents = Enumerable.Range(0, 3).Select(_ => Activator.CreateInstance(Own("Agent"))).ToArray();
            object learner = Activator.CreateInstance(Own("Learner"));
            var json = new TextAsset(File.ReadAllText(path));
            foreach (object agent in agents) Set(agent, "Seed", 7);
            Set(agents[1], "BehaviourJson", json);
            for (int step = 0; step < 60; step++)
            {
                Set(agents[2], "BehaviourJson", step / 7 % 2 == 0 ? null : json);
                Set(agents[2], "Record", step >= 10);
                if (step % 9 == 8 && Own("Mind").GetProperty("Params") is PropertyInfo tuning)
                {
                    object values = Any(tuning.PropertyType);
                    foreach (object agent in agents) tuning.SetValue(Get(agent, "Mind"), values);
                }
                foreach (FieldInfo field in Own("Agent").GetFields().Where(each => each.Name == "Inputs" || typeof(IList).IsAssignableFrom(each.FieldType)))
                {
                    object value = Any(field.FieldType);
                    foreach (object agent in agents) field.SetValue(agent, value);
                }
                foreach (object agent in agents)
                {
                    if (step == 40) Call(Get(agent, "Mind"), "Restart");
                    Call(agent, "Tick", 0.5f);
                }
                FieldInfo[] fields = Own("Brain+Decision").GetFields();
                if (fields.Any(field => agents.Select(agent => field.GetValue(Get(agent, "Decision"))).Distinct().Count() > 1))
                    throw new Exception($"{path} differs at step {step}");
                Call(learner, "Feedback", Own("Agent").GetField("Inputs").GetValue(agents[0]), Any(fields[0].FieldType));
                if (step >= 10) Console.Write(Own("Brain+Decision").GetField("Rule").GetValue(Get(agents[2], "Decision")) + " ");
            }
            if (!(bool)Get(Get(agents[1], "Mind"), "RunsJson")) throw new Exception(path + " was refused");
            Console.WriteLine("rules");
            Call(learner, "Retrain");
            File.WriteAllText(Path.ChangeExtension(path, "tgen"), (string)Call(learner, "ToRules"));
        }
    }
}
