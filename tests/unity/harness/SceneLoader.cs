using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json.Nodes;
using StandIns;
using Triagym;
using Unity.InferenceEngine;
using Unity.MLAgents.Actuators;
using Unity.MLAgents.Policies;
using UnityEngine;

/// <summary>Builds a scene from its own serialized MonoBehaviours, which the test has turned from YAML into JSON.</summary>
static class SceneLoader
{
    public static void Load(JsonObject scripts, JsonNode assets, string onnxRuntime)
    {
        Engine.Unload();
        var owners = new Dictionary<string, GameObject>();
        var components = new Dictionary<string, Component>();
        foreach ((string fileId, JsonNode script) in scripts)
        {
            string owner = (string)script["m_GameObject"]["fileID"];
            owners.TryAdd(owner, new GameObject());
            string file = (string)assets[(string)script["m_Script"]["guid"]];
            Type type = file == null ? typeof(BehaviorParameters) : typeof(TriageAgent).Assembly.GetType($"Triagym.{Path.GetFileNameWithoutExtension(file)}");
            components[fileId] = Engine.Attach(owners[owner], type);
        }
        foreach ((string fileId, Component component) in components)
        {
            Engine.SerializedFields(component.GetType())
                .ForEach(field => field.SetValue(component, Read(field.FieldType, scripts[fileId][field.Name])));
        }
        owners.Values.ToList().ForEach(Engine.Enable);

        object Read(Type type, JsonNode value) => type.Name switch
        {
            nameof(Int32) => int.Parse((string)value),
            nameof(Boolean) => (string)value == "1",
            nameof(BehaviorType) => (BehaviorType)int.Parse((string)value),
            nameof(BrainParameters) => new BrainParameters
            {
                VectorObservationSize = int.Parse((string)value["VectorObservationSize"]),
                ActionSpec = new ActionSpec { BranchSizes = new[] { BitConverter.ToInt32(Convert.FromHexString((string)value["m_ActionSpec"]["BranchSizes"])) } },
            },
            _ when (string)value["fileID"] == "0" => null,
            nameof(TextAsset) => new TextAsset(File.ReadAllText((string)assets[(string)value["guid"]])),
            nameof(ModelAsset) => new ModelAsset { Run = new OnnxPolicy(onnxRuntime, (string)assets[(string)value["guid"]]).Act },
            _ => components[(string)value["fileID"]],
        };
    }
}
