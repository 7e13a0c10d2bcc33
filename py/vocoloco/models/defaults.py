"""The model that serves each job when none is named. Outside its folder and the catalogue, only this names one."""

SPEECH = "piper-ljspeech"
CLONING = "omnivoice"
TRANSCRIPTION = "whisper-base"
