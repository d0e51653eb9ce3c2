"""Stories and square posts."""

from bridge.design.model import Crop
from bridge.tasks import artwork as art
from bridge.tasks.samples.sketch import Sketch, sample


@sample(1080, 1920, "#ffe9a8")
def summer_sale_story(s: Sketch) -> None:
    orange = art.citrus(520, 520, "#ff8c1a")
    s.image("orange", orange, -170, -130, 620, 620, rotation=20)
    s.image("lime", art.citrus(420, 420, "#7cb518"), 790, 250, 420, 420, rotation=-35)
    s.image("orange", orange, 700, 1520, 520, 520, rotation=75, opacity=0.85)
    s.text("Summer", 90, 640, 900, "Pacifico", 190, "#e23e57", align="center", rotation=-6)
    s.text("SALE", 90, 900, 900, "Poppins", 280, "#22223b", weight=900, align="center", line_height=1)
    s.text(
        ["up to ", ("50% off", {"weight": 900, "color": "#e23e57"}), " everything"],
        90,
        1210,
        900,
        "Lato",
        64,
        "#22223b",
        align="center",
    )
    s.button("Shop now", 310, 1370, 460, 130, "#22223b", "#ffe9a8", radius=65)


@sample(1080, 1920, "#0b3954")
def sailing_story(s: Sketch) -> None:
    s.image("bay", art.sea(810, 960, "#7cc6fe", "#0b3954"), 0, 0, 1080, 1280)
    s.rect(90, 1120, 900, 620, "#ffffff", radius=36, opacity=0.94)
    s.text("WEEKEND COURSE", 150, 1185, 780, "Lato", 36, "#ef476f", weight=700, letter_spacing=8)
    s.text("Learn to sail in two days", 150, 1250, 780, "Abril Fatface", 112, "#0b3954", line_height=1.08)
    s.text(
        "Small boats, patient teachers and lunch on the island. No experience needed.",
        150,
        1540,
        780,
        "Lato",
        42,
        "#41586b",
        line_height=1.35,
    )
    s.text("Swipe up to book", 90, 1790, 900, "Poppins", 40, "#ffffff", align="center", opacity=0.8)


@sample(1080, 1920, "#1a1030")
def podcast_story(s: Sketch) -> None:
    s.image("haze", art.glow(540, 960, "#1a1030", "#7b2ff7", "#f107a3"), 0, 0, 1080, 1920, opacity=0.8)
    s.text("EPISODE 42", 100, 220, 880, "Space Mono", 48, "#ffd6f5", letter_spacing=6)
    s.text(
        ["Why we ", ("hum", {"italic": True, "color": "#ffe66d"}), " when nobody is listening"],
        100,
        330,
        880,
        "PT Serif",
        128,
        "#ffffff",
        weight=700,
        line_height=1.1,
    )
    for index, height in enumerate((90, 200, 340, 160, 420, 260, 120, 300, 180)):
        s.rect(110 + index * 100, 1180 - height / 2, 56, height, "#ffe66d" if index < 4 else "#ffffff", radius=28)
    s.text("Listen now 🎧", 100, 1580, 880, "Poppins", 64, "#ffffff", weight=600, align="center")


@sample(1080, 1080, "#f4efe6")
def quote_post(s: Sketch) -> None:
    s.image("olive", art.branch(300, 660, "#8a9a5b"), 790, 500, 300, 660, rotation=-22, opacity=0.7)
    s.text("“", 90, 70, 240, "Abril Fatface", 320, "#c8553d", line_height=1)
    s.text(
        ["A garden is the ", ("slowest", {"italic": True, "color": "#c8553d"}), " way to change your mind."],
        110,
        320,
        780,
        "PT Serif",
        96,
        "#2d2a26",
        line_height=1.18,
    )
    s.rect(110, 830, 90, 6, "#2d2a26")
    s.text("NOTES FROM THE ALLOTMENT", 110, 865, 640, "Lato", 28, "#2d2a26", letter_spacing=4)


@sample(1080, 1080, "#fdf0d5")
def travel_collage(s: Sketch) -> None:
    s.rect(70, 110, 500, 560, "#ffffff", rotation=-7)
    s.image("dunes", art.hills(440, 440, "#f28f3b", "#ffd5a0", "#7a2e1d"), 96, 140, 440, 440, rotation=-7)
    s.rect(520, 220, 500, 560, "#ffffff", rotation=6)
    s.image(
        "harbour",
        art.sea(660, 440, "#8ecae6", "#126782"),
        553,
        250,
        440,
        440,
        rotation=6,
        crop=Crop(x=1 / 3, width=2 / 3),
    )
    s.rect(230, 85, 170, 54, "#e9c46a", rotation=-15, opacity=0.75)
    s.rect(720, 195, 170, 54, "#2a9d8f", rotation=14, opacity=0.6)
    s.text("Desert to sea", 80, 800, 920, "Pacifico", 110, "#264653", align="center")
    s.text("NINE DAYS BY SLOW TRAIN", 80, 970, 920, "Lato", 32, "#bc4b2a", align="center", weight=700, letter_spacing=6)


@sample(1080, 1080, "#0f2e2b")
def evening_post_ar(s: Sketch) -> None:
    s.image("rooftops", art.city(1080, 560, "#0f2e2b", "#c99a3b"), 0, 520, 1080, 560)
    s.text("أمسية الشعر", 100, 90, 880, "Noto Sans Arabic", 130, "#f3d27a", weight=700, align="right", line_height=1.5)
    s.text(
        "قصائد وموسيقى تحت النجوم، والدعوة عامة للجميع!",
        300,
        300,
        680,
        "Noto Sans Arabic",
        48,
        "#ffffff",
        align="right",
        line_height=1.6,
    )
    s.rect(1010, 130, 10, 320, "#f3d27a")
    s.text("Poetry night\n8 pm", 80, 470, 360, "PT Serif", 42, "#f3d27a", italic=True)


@sample(1080, 1080, "#ffffff")
def product_post(s: Sketch) -> None:
    s.rect(540, 0, 540, 1080, "#dcebe0")
    s.disc(590, 320, 440, "#ffffff", opacity=0.7)
    s.image("palm", art.plant(500, 640, "#2d7d5a", "#f0b67f"), 560, 220, 500, 640)
    s.text("NEW IN", 70, 200, 400, "Lato", 30, "#2d7d5a", weight=900, letter_spacing=6)
    s.text("The parlour palm", 70, 260, 440, "Poppins", 84, "#17251f", weight=600, line_height=1.1)
    s.text(
        "Happy in shade, kind to cats and hard to kill. It arrives potted, with a year of plant food.",
        70,
        570,
        400,
        "Lato",
        30,
        "#4b5a53",
        line_height=1.45,
        align="justify",
    )
    s.text(
        [("€34", {"weight": 700}), " ", ("€45", {"strike": True, "size": 40, "color": "#8b9791"})],
        70,
        790,
        400,
        "Poppins",
        72,
        "#17251f",
    )
