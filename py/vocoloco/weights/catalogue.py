"""The models that VocoLoco knows by name, each pinned to one revision of its publisher's files."""

import difflib
from dataclasses import dataclass, replace

from vocoloco.types.errors import InputError

HUB = "https://huggingface.co"


@dataclass(frozen=True)
class Pin:
    """What is known of one file. One that is not needed whole says how much speaking and cloning read."""

    size: int | None = None
    sha256: str | None = None
    speaking_bytes: int = 0
    cloning_bytes: int = 0
    # For an ONNX file, our table of where its tensors lie, within the package. With one it is converted as it arrives.
    header: str = ""


@dataclass(frozen=True)
class CatalogueEntry:
    name: str
    title: str
    family: str
    repository: str
    revision: str
    licence: str
    files: dict[str, Pin]
    operations: float  # to speak or to hear 10 s
    licence_files: tuple[str, ...] = ("README.md",)
    smaller: str | None = None  # what to suggest when memory runs out
    fits_phone: bool = True
    credit: str = ""  # what its licence requires a product to display
    # Another entry's files, converted to int8. A folder that stands in for that one stands in for this too.
    int8_of: str | None = None
    code: str | None = None  # its folder under models/, where that is not named after the family
    # Terms that a user must accept before any download. Such a model is never a default, and never exported.
    terms: str = ""
    gpu_bytes: int = 0  # what its weights take on the GPU, where that may be more than a device has
    # Where the hub has only an export: the publisher's own file, which a folder may hold instead, and its home.
    original: str = ""
    original_home: str = ""

    @property
    def folder_contents(self) -> str:
        return f"{self.original}, from {self.original_home}," if self.original else f"the files of {self.repository}"

    @property
    def download_bytes(self) -> int:
        return sum(pin.speaking_bytes or pin.size or 0 for pin in self.files.values())

    @property
    def cloning_bytes(self) -> int:
        return sum(pin.cloning_bytes for pin in self.files.values())

    @property
    def homepage(self) -> str:
        return f"{HUB}/{self.repository}"

    def url(self, path: str) -> str:
        return f"{self.homepage}/resolve/{self.revision}/{path}"


# The licence, the operations of one window, and the next size down.
_WHISPER_SIZES = {
    "tiny": ("Apache-2.0", 40e9, None),
    "base": ("Apache-2.0", 100e9, "whisper-tiny"),
    "small": ("Apache-2.0", 370e9, "whisper-base"),
    "large-v3-turbo": ("MIT", 2.3e12, "whisper-small"),
}
_WHISPER_TOKENIZER = Pin(2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566")


def _whisper(
    size: str, revision: str, config: Pin, generation: Pin, weights: Pin, tokenizer: Pin = _WHISPER_TOKENIZER
) -> CatalogueEntry:
    name, (licence, operations, smaller) = f"whisper-{size}", _WHISPER_SIZES[size]
    files = {"README.md": Pin(), "tokenizer.json": tokenizer, "config.json": config}
    files |= {"generation_config.json": generation, "model.safetensors": weights}
    entry = CatalogueEntry(name, f"Whisper {size}", "whisper", f"openai/{name}", revision, licence, files, operations)
    return replace(entry, smaller=smaller, fits_phone="large" not in size)


_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

_OMNIVOICE = CatalogueEntry(
    name="omnivoice",
    title="OmniVoice (646 languages, cloning)",
    family="omnivoice",
    repository="k2-fsa/OmniVoice",
    revision="c5fdb5ccb189668d56333f77ba2629f4cd7535f4",
    licence="CC BY-NC, so non-commercial use only; its codec has the Boson Higgs Audio 2 Community License",
    licence_files=("README.md", "audio_tokenizer/LICENSE"),
    files={
        "README.md": Pin(),
        "audio_tokenizer/LICENSE": Pin(9_171),
        "config.json": Pin(2_238, "5e359117e13b420c5e0c925d4aba650d624767131f1d1746928f8b850d5dc372"),
        "tokenizer.json": Pin(11_423_986, "408f669b7e2b045fdf54201d815bd364e6667dbd845115da81239c40bc6dcfd1"),
        "audio_tokenizer/config.json": Pin(2_531, "eefb20806f7104e77c9a5277c9df0f9bb8826b08eb1d4e8ab2b9829b6ef9fac1"),
        "model.safetensors": Pin(2_450_344_112, "730839316de585f4c8298ec0e1712efc10fb19c6fa4e36eb741cb8d51ebcf6aa"),
        "audio_tokenizer/model.safetensors": Pin(
            805_665_628,
            "fe7c5e8785e0a05833e1bfc3e002ec7f55af21e306b2e7154a448c1f54ccfb0d",
            speaking_bytes=86_229_124,
            cloning_bytes=648_027_904,
        ),
    },
    operations=10e12,
    smaller="omnivoice-int8",
    fits_phone=False,
    credit=(
        "Built with Higgs Materials licensed from Boson AI USA, Inc., Copyright Boson AI USA, Inc., All Rights "
        "Reserved and Meta Llama 3 licensed under the Meta Llama 3 Community License, Copyright Meta Platforms, "
        "Inc., All Rights Reserved."
    ),
)

_VOXCPM = CatalogueEntry(
    name="voxcpm-1.5",
    title="VoxCPM 1.5 (English and Chinese, cloning, 44.1 kHz)",
    family="voxcpm",
    repository="openbmb/VoxCPM1.5",
    revision="8cdc403854cda0e3af12252d27da038fda5982ac",
    licence="Apache-2.0",
    files={
        "README.md": Pin(),
        "config.json": Pin(2_831, "2459071497a422bf25fb0f47ff8bd30181dbf62ef7903b293bcff59a615eda26"),
        "tokenizer.json": Pin(3_676_778, "63443666e076f48a575030d4861e5bdbf64b71632b48e75d4e867c46dd980aa5"),
        "model.safetensors": Pin(1_603_516_600, "7e97ee2cd2ca891662f7da368921df08368a616410afe67461253e4dcd3823cc"),
        "audiovae.pth": Pin(
            346_023_712,
            "8160987a7f10acd4c49b72a9a3e974c0b5c1c786538cd4bcaac5f2df388c0f14",
            speaking_bytes=171_664_648,
            cloning_bytes=172_695_296,
        ),
    },
    operations=2.2e12,
    smaller="voxcpm-1.5-int8",
    fits_phone=False,
    gpu_bytes=1_625_000_000,
)

_ENTRIES = (
    CatalogueEntry(
        name="piper-ljspeech",
        title="Starter voice (English)",
        family="piper",
        repository="rhasspy/piper-voices",
        revision="787e2bde51f316fdd6727dbe37b765f37c766413",
        licence="MIT",
        files={
            "README.md": Pin(497, "33e93643fce5180886300f9f0070eeeab8af148efb8e84361f8904def80fd9fb"),
            f"{_VOICE}.json": Pin(4_972, "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860"),
            _VOICE: Pin(63_531_379, "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22"),
        },
        operations=50e9,
    ),
    CatalogueEntry(
        name="kokoro",
        title="Kokoro",
        family="kokoro",
        repository="onnx-community/Kokoro-82M-v1.0-ONNX",
        revision="1939ad2a8e416c0acfeecc08a694d14ef25f2231",
        licence="Apache-2.0",
        files={
            "README.md": Pin(10_627, "b8fd888b4782f4d4ae85e2f1587cafd727037f4f138f72429ef1bd5908c0e9d8"),
            "tokenizer.json": Pin(3_497, "77a02c8e164413299b4b4c403b14f8e0e1c1b727db4d46a09d6327b861060a34"),
            "onnx/model.onnx": Pin(
                325_532_232,
                "8fbea51ea711f2af382e88c833d9e288c6dc82ce5e98421ea61c058ce21a34cb",
                header="models/kokoro/header.json",
            ),
        },
        operations=550e9,
        smaller="piper-ljspeech",
    ),
    _OMNIVOICE,
    replace(
        _OMNIVOICE,
        name="omnivoice-int8",
        title="OmniVoice in int8 (half the memory)",
        smaller="piper-ljspeech",
        fits_phone=True,
        int8_of="omnivoice",
    ),
    _VOXCPM,
    replace(
        _VOXCPM,
        name="voxcpm-1.5-int8",
        title="VoxCPM 1.5 in int8 (half the memory)",
        smaller="omnivoice-int8",
        int8_of=_VOXCPM.name,
        gpu_bytes=910_000_000,
    ),
    _whisper(
        "tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        config=Pin(1_983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
        generation=Pin(3_747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"),
        weights=Pin(151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
    ),
    _whisper(
        "base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        config=Pin(1_983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
        generation=Pin(3_807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
        weights=Pin(290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
    ),
    _whisper(
        "small",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        config=Pin(1_967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
        generation=Pin(3_868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
        weights=Pin(966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
    ),
    # These figures come from other projects' manifests, so the small files are not held to hashes.
    _whisper(
        "large-v3-turbo",
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        config=Pin(),
        generation=Pin(),
        tokenizer=Pin(),
        weights=Pin(1_617_824_864, "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1"),
    ),
    CatalogueEntry(
        name="higgs-v3",
        title="Higgs Audio v3 (expressive, cloning, for large GPUs)",
        family="higgs_multimodal_qwen3",
        code="higgs_v3",
        repository="bosonai/higgs-tts-3-4b",
        revision="7556c17e05201fccd9c8cc120bc216dcc7b5d561",
        licence="Boson Higgs TTS 3 Research and Non-Commercial License",
        licence_files=("LICENSE",),
        files={
            "LICENSE": Pin(32_184, "0382189330b87c38517530e4e5bf0c9dfeb6c7bfbe62812577ddcb73e09a60c5"),
            "config.json": Pin(2_755, "2ead4442c079ee35c2123a5b197e126e18eccfc0bdb65d31c94767e75d7864d4"),
            "tokenizer.json": Pin(11_433_924, "eb883de2de5adc5113f1f02b54830a0ea7cd6ef191cde65c41aceb3737d4d1c1"),
            "model.safetensors": Pin(
                9_309_834_930,
                "2f7965264c360b38180885006944aa16bd1de20f4e6cff79f6473bfcf8ae3d5a",
                speaking_bytes=8_130_075_714,
                cloning_bytes=326_127_488,
            ),
        },
        # It does a fifth of this, but reads 920 GB of weights, which takes about as long.
        operations=10e12,
        smaller="omnivoice",
        fits_phone=False,
        credit="Higgs Audio v3 is by Boson AI USA, Inc.",
        terms=(
            "It is free for research and personal use only. Commercial use needs Boson's written licence, and so "
            "may offering it to others. Clone a voice only with its owner's verifiable consent, say that the audio "
            "is synthetic wherever it could mislead, and train no generative model on it."
        ),
        gpu_bytes=4_500_000_000,
    ),
    CatalogueEntry(
        name="campplus",
        title="CAM++ (tells speakers apart)",
        family="campplus",
        repository="csukuangfj/speaker-embedding-models",
        revision="0743f301363dec56491a490f6d6cbc9d67f9a3bf",
        licence="Apache-2.0",
        licence_files=(),
        files={
            "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx": Pin(
                28_281_164, "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"
            )
        },
        operations=22e9,
        original="campplus_cn_en_common.pt",
        original_home="ModelScope's iic/speech_campplus_sv_zh_en_16k-common_advanced",
    ),
)
# Those that are so small that they come with the app, and their files under web/.
BUNDLED = {"silero": "vendor/silero/silero_vad_16k.safetensors"}
CATALOGUE = {entry.name: entry for entry in _ENTRIES}


def entry_named(name: str) -> CatalogueEntry:
    if name in CATALOGUE:
        return CATALOGUE[name]
    guess = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(str(name), CATALOGUE, n=1))
    raise InputError(f"Unknown model {name!r}.{guess} Use a model's folder, or one of: {', '.join(CATALOGUE)}.")
