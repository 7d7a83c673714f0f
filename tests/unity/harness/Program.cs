using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;
using StandIns;
using Triagym.Core;
using UnityEngine;

/// <summary>Runs the project's C# for the Python tests: a job as JSON on standard input, its result on standard output.</summary>
static class Program
{
    static readonly JsonSerializerOptions Json = new JsonSerializerOptions { IncludeFields = true };

    static void Main(string[] arguments)
    {
        JsonNode job = JsonNode.Parse(Console.OpenStandardInput());
        Engine.ParseJson = (text, type) => JsonSerializer.Deserialize(text, type, Json);
        Engine.LoadScene = name => SceneLoader.Load(job["scenes"][name].AsObject(), job["assets"], (string)job["onnxRuntime"]);
        object result = arguments[0] switch
        {
            "incidents" => PlayIncidents(job).ToList(),
            "scene" => PlayScene(job),
            "tests" => RunTests(Assembly.Load((string)job["assembly"])).ToList(),
            _ => Build(),
        };
        JsonSerializer.Serialize(Console.OpenStandardOutput(), result, Json);
    }

    /// <summary>For each seed, consecutive incidents under the given actions or under a model.</summary>
    static IEnumerable<object> PlayIncidents(JsonNode job)
    {
        Scenario scenario = job["scenario"].Deserialize<Scenario>(Json).Varied((key, figure) => (double?)job["parameters"]?[key] ?? figure);
        OnnxPolicy model = job["model"] == null ? null : new OnnxPolicy((string)job["onnxRuntime"], (string)job["model"]);
        var actions = new Queue<int>(job["actions"]?.Deserialize<int[]>() ?? new int[0]);
        foreach (ulong seed in job["seeds"].Deserialize<ulong[]>())
        {
            var source = new CasualtySource(seed);
            for (int episode = 0; episode < (int)job["episodes"]; episode++)
            {
                Incident incident = source.NextIncident(scenario);
                float[] Mask() => Enumerable.Range(0, scenario.ActionCount).Select(action => incident.Allows(action) ? 1f : 0f).ToArray();
                yield return new { observation = incident.Observe(), mask = Mask() };
                while (!incident.IsOver)
                {
                    int rule = FirstCome.Decide(incident);
                    Decision decision = incident.Step(model?.Act(incident.Observe(), Mask()) ?? actions.Dequeue());
                    yield return new { observation = incident.Observe(), mask = Mask(), decision, over = incident.IsOver, rule };
                }
            }
        }
    }

    /// <summary>A step of the script is a number of frames, a key, or a button's text. The screen is kept after each.</summary>
    static object PlayScene(JsonNode job)
    {
        Trainer.IsConnected = job["parameters"] != null;
        foreach ((string key, JsonNode choices) in job["parameters"]?.AsObject() ?? new JsonObject())
        {
            Trainer.Parameters[key] = () => (float)choices[Engine.Dice.Next(choices.AsArray().Count)];
        }
        Engine.LoadScene((string)job["scene"]);
        var screens = new List<object>();
        foreach (JsonNode step in job["script"].AsArray())
        {
            if (step.AsValue().TryGetValue(out string input))
            {
                Engine.Gui(new Event { type = input.Length == 1 ? EventType.KeyDown : EventType.MouseUp, character = input[0] }, input);
            }
            for (int frame = 0; input == null && frame < (int)step; frame++)
            {
                Engine.Frame();
            }
            Engine.Gui(new Event { type = EventType.Repaint });
            screens.Add(Engine.Painted);
        }
        Engine.Unload();
        return new { screens, infos = Trainer.Infos, statistics = Trainer.Statistics, errors = Engine.Errors, exitCode = Engine.ExitCode };
    }

    /// <summary>The project's own EditMode or PlayMode tests. A failure throws.</summary>
    static IEnumerable<string> RunTests(Assembly tests)
    {
        foreach (MethodInfo test in tests.GetExportedTypes().SelectMany(type => type.GetMethods()))
        {
            if (test.GetCustomAttributes().Any(each => each.GetType().Name.EndsWith("TestAttribute")))
            {
                var frames = test.Invoke(Activator.CreateInstance(test.DeclaringType), null) as IEnumerator;
                while (frames != null && frames.MoveNext())
                {
                    Engine.Frame();
                }
                yield return test.Name;
            }
        }
    }

    static object Build()
    {
        Triagym.Editor.TrainingBuild.Linux();
        return new { asked = UnityEditor.BuildPipeline.Asked, exitCode = Engine.ExitCode };
    }
}
