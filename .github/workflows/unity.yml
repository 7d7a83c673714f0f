# Needs a Unity licence. Set the repository variable UNITY_CI to true, and the secrets UNITY_EMAIL,
# UNITY_PASSWORD, and UNITY_LICENSE (Personal) or UNITY_SERIAL (Pro).
name: Unity

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    if: vars.UNITY_CI == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: UnityProject/Library
          key: library-test-${{ hashFiles('UnityProject/Packages/**', 'UnityProject/ProjectSettings/**') }}
      - uses: game-ci/unity-test-runner@v4.4.0
        env:
          UNITY_EMAIL: ${{ secrets.UNITY_EMAIL }}
          UNITY_PASSWORD: ${{ secrets.UNITY_PASSWORD }}
          UNITY_LICENSE: ${{ secrets.UNITY_LICENSE }}
          UNITY_SERIAL: ${{ secrets.UNITY_SERIAL }}
        with:
          projectPath: UnityProject
          testMode: all
          # Coverage is reported to crash PlayMode tests on Unity 6000.3 (unity-test-runner issue 301).
          coverageEnabled: false
          githubToken: ""
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: test-results
          path: artifacts

  build:
    if: vars.UNITY_CI == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: UnityProject/Library
          key: library-build-${{ hashFiles('UnityProject/Packages/**', 'UnityProject/ProjectSettings/**') }}
      - uses: game-ci/unity-builder@v5
        env:
          UNITY_EMAIL: ${{ secrets.UNITY_EMAIL }}
          UNITY_PASSWORD: ${{ secrets.UNITY_PASSWORD }}
          UNITY_LICENSE: ${{ secrets.UNITY_LICENSE }}
          UNITY_SERIAL: ${{ secrets.UNITY_SERIAL }}
        with:
          projectPath: UnityProject
          targetPlatform: StandaloneLinux64
          buildMethod: Triagym.Editor.TrainingBuild.Linux
          buildName: Triage
          versioning: None
      - uses: actions/upload-artifact@v4
        with:
          name: linux-player
          path: build/StandaloneLinux64

  train:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: linux-player
          path: builds/unity
      - name: A short mlagents-learn run against the build
        run: |
          # An artifact loses its permissions.
          find builds/unity -maxdepth 1 -type f -exec chmod +x {} +
          sed 's/max_steps: .*/max_steps: 20000/' trainer_config/triage.yaml > short.yaml
          ./run bridge learn short.yaml --env=builds/unity/Triage --no-graphics --run-id=ci
          ./run bridge check results/ci/Triage.onnx
          ./run triage compare --policy results/ci/Triage.onnx --policy first-come --incidents 200
