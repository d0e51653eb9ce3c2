"""Cards, tickets and certificates."""

from bridge.tasks import artwork as art
from bridge.tasks.samples.sketch import Sketch, sample


@sample(900, 600)
def postcard(s: Sketch) -> None:
    s.image("sunset", art.hills(900, 420, "#5a4fcf", "#ffc48c", "#2b1b4d"), 0, 0, 900, 420)
    s.rect(0, 420, 900, 180, "#2b1b4d")
    s.text("Greetings from the hills", 60, 470, 800, "Lato", 64, "#ffc48c")


@sample(1050, 600, "#fafaf7")
def business_card(s: Sketch) -> None:
    s.rect(0, 0, 380, 600, "#1e3a34")
    s.image("sprig", art.branch(200, 400, "#9bc995"), 90, 100, 200, 400, rotation=12)
    s.text("Zoë Lindqvist", 450, 130, 540, "PT Serif", 68, "#1e3a34", weight=700)
    s.text("LANDSCAPE ARCHITECT", 453, 225, 540, "Lato", 24, "#7a8b5c", letter_spacing=5)
    s.rect(453, 300, 70, 5, "#d9a441")
    s.text(
        "zoe@lindqvist.example\n+46 8 555 0142\nÖstra Vägen 12, Malmö",
        453,
        345,
        540,
        "Lato",
        30,
        "#3c4542",
        line_height=1.55,
    )


@sample(1000, 700, "#fff5f7")
def birthday_card(s: Sketch) -> None:
    s.image("confetti", art.confetti(1000, 700, "#ff6392", "#5aa9e6", "#ffe45e", "#7fc8a9"), 0, 0, 1000, 700)
    s.rect(170, 110, 660, 480, "#ffffff", shape="ellipse")
    s.text("Happy\nbirthday!", 200, 170, 600, "Pacifico", 104, "#ff3d77", align="center", line_height=1.25, rotation=-6)
    s.text("Cake at four 🎂 bring a hat", 250, 470, 500, "Poppins", 28, "#444b6e", align="center")


@sample(1400, 500, "#f6f1e7")
def concert_ticket(s: Sketch) -> None:
    s.image("stage", art.glow(700, 333, "#231942", "#e05780", "#5e60ce"), 0, 0, 1050, 500)
    s.image("record", art.record(420, 420, "#48bfe3"), 700, 200, 420, 420, rotation=-40, opacity=0.9)
    s.rect(1050, 0, 350, 500, "#f6f1e7")
    s.disc(1015, -35, 70, "#231942")
    s.disc(1015, 465, 70, "#231942")
    s.text("The Paper Lanterns", 60, 70, 900, "Abril Fatface", 96, "#ffffff")
    s.text("with special guests", 64, 195, 600, "Lato", 36, "#ffd6e0", italic=True, weight=300)
    for column, (name, value) in enumerate((("DATE", "08 NOV"), ("ROW", "F"), ("SEAT", "21"))):
        s.text(
            [(name, {"size": 22, "color": "#ffd6e0"}), f"\n{value}"],
            (64, 340, 500)[column],
            340,
            240,
            "Space Mono",
            52,
            "#ffffff",
            weight=700,
        )
    s.text("ADMIT ONE", 960, 200, 400, "Bebas Neue", 84, "#231942", align="center", rotation=-90, letter_spacing=6)
    for index, height in enumerate((10, 22, 6, 16, 26, 8)):
        s.rect(1250, 130 + index * 42, 100, height, "#231942")


@sample(1120, 790, "#fffdf6")
def yoga_certificate_hi(s: Sketch) -> None:
    s.rect(0, 0, 1120, 26, "#b5651d")
    s.rect(0, 764, 1120, 26, "#b5651d")
    s.image("laurel", art.branch(180, 440, "#c9a227"), 50, 190, 180, 440, rotation=-10)
    s.image("laurel", s.assets["laurel"], 890, 190, 180, 440, rotation=10, flip_x=True)
    s.text(
        "योग प्रमाणपत्र", 260, 90, 600, "Noto Sans Devanagari", 76, "#7a3e0d", weight=700, align="center", line_height=1.5
    )
    s.text("THIS CERTIFIES THAT", 260, 250, 600, "Lato", 22, "#6b6255", align="center", letter_spacing=5)
    s.text("Anika Raman", 260, 310, 600, "Pacifico", 84, "#2f2a22", align="center")
    s.text(
        ["has completed ", ("two hundred hours", {"weight": 700}), " of practice and study, and may now teach others."],
        270,
        480,
        580,
        "PT Serif",
        28,
        "#4a4439",
        align="center",
        line_height=1.45,
    )
    s.disc(515, 620, 90, "#c9a227")
    s.text("200", 515, 645, 90, "Lato", 32, "#ffffff", weight=900, align="center")


@sample(600, 600, "#0d5eaf")
def island_stamp_el(s: Sketch) -> None:
    s.image("aegean", art.sea(500, 360, "#bde0fe", "#0d5eaf"), 50, 50, 500, 360)
    s.text("Καλό ταξίδι", 50, 430, 500, "Lato", 76, "#ffffff", weight=900)
    s.text("Αιγαίο · by ferry", 52, 525, 400, "Lato", 28, "#bde0fe", italic=True)
    s.disc(470, -30, 160, "#ffd166", opacity=0.9)
