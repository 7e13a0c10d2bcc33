"""The model that serves each job when none is named. Outside its folder and the catalogue, only this names one."""

SPEECH = "piper-ljspeech"
# What the page offers a new visitor who has a GPU.
RECOMMENDED_SPEECH = "kokoro"
CLONING = "omnivoice"
TRANSCRIPTION = "whisper-base"
SPEECH_DETECTION = "silero"
SPEAKER_EMBEDDING = "campplus"
