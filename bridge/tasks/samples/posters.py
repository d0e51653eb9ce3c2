"""Posters and flyers."""

from bridge.tasks import artwork as art
from bridge.tasks.samples.sketch import Sketch, sample


@sample(900, 1200, "#14111f")
def jazz_poster(s: Sketch) -> None:
    s.disc(330, -160, 760, "#f2a541")
    s.image("record", art.record(640, 640, "#e4572e"), 380, 120, 640, 640, rotation=18)
    s.text("LIVE AT THE OLD MILL", 70, 80, 220, "Lato", 26, "#f2a541", weight=700, letter_spacing=5, line_height=1.4)
    s.text(
        ["Midnight\n", ("Jazz", {"color": "#f2a541"}), " Club"],
        70,
        690,
        760,
        "Abril Fatface",
        140,
        "#fdf6e9",
        line_height=1,
    )
    s.rect(70, 1015, 760, 4, "#fdf6e9", opacity=0.4)
    s.text([("Friday 14 March", {"weight": 700}), "\nDoors open at nine"], 70, 1050, 400, "Lato", 34, "#fdf6e9")
    s.button("Tickets €18", 590, 1052, 240, 78, "#e4572e", "#ffffff", radius=39)


@sample(900, 1200, "#fbf3e4")
def hiking_poster(s: Sketch) -> None:
    s.image("ridges", art.hills(800, 720, "#5b8fb9", "#ffd9a8", "#1f3d3a"), 50, 50, 800, 720)
    s.text(
        "THE HIGH TRAIL", 50, 800, 800, "Bebas Neue", 150, "#1f3d3a", align="center", letter_spacing=4, line_height=1
    )
    s.text(
        ["Five days, four huts and ", ("one very long view", {"italic": True, "color": "#c4552d"}),
         ". Guided walks leave the valley every Monday from June."],
        150, 965, 600, "PT Serif", 30, "#3d3d35", align="center", line_height=1.4,
    )  # fmt: skip
    s.disc(690, 20, 190, "#c4552d")
    s.text("NEW\nROUTE", 700, 62, 170, "Bebas Neue", 54, "#ffffff", align="center", line_height=1, rotation=12)
    s.text("hightrail.example", 250, 1120, 400, "Lato", 24, "#1f3d3a", align="center", underline=True)


@sample(1000, 1400, "#0d1030")
def conference_poster(s: Sketch) -> None:
    s.image("aurora", art.glow(750, 480, "#1b1464", "#ff4f9a", "#27d3f5", "#7a5cff"), 0, 0, 1000, 640)
    s.text("ORBIT / 27", 70, 70, 500, "Space Mono", 34, "#ffffff", weight=700)
    s.image("planet", art.planet(420, 420, "#ffb86b", "#d9466f"), 640, 260, 420, 420, rotation=-8)
    s.text("Software for\nsmall planets", 70, 350, 700, "Poppins", 88, "#ffffff", weight=700, line_height=1.1)
    talks = (
        ("09:30", "Clocks that disagree", "Ines Moreau"), ("11:00", "Radio, slowly", "Tomáš Černý"),
        ("13:30", "Debugging at a distance", "Adaeze Obi"), ("15:00", "One watt is plenty", "Søren Lind"),
        ("16:30", "What the dust taught us", "Mei Tanaka"),
    )  # fmt: skip
    for row, (time, title, speaker) in enumerate(talks):
        y = 700 + row * 108
        s.text(time, 70, y, 130, "Space Mono", 34, "#27d3f5")
        s.text(title, 260, y, 470, "Poppins", 34, "#ffffff", weight=500)
        s.text(speaker, 700, y + 6, 230, "Lato", 27, "#b9bde6", align="right", italic=True)
        s.rect(70, y + 74, 860, 2, "#ffffff", opacity=0.25)
    s.text("12 May · Harbour Hall", 70, 1282, 500, "Lato", 36, "#ffffff")
    s.button("Register", 690, 1264, 240, 80, "#ff4f9a", "#ffffff", radius=12)
    s.rect(0, 1384, 1000, 16, "#7a5cff")
    s.text("FREE ENTRY", 730, 76, 200, "Lato", 24, "#ffffff", align="right", weight=700, letter_spacing=3)


@sample(840, 1188, "#eef3e6")
def plant_fair_flyer(s: Sketch) -> None:
    sprig = art.branch(240, 480, "#4f7f52")
    s.image("sprig", sprig, -90, -150, 240, 480, rotation=140)
    s.image("sprig", sprig, 690, -150, 240, 480, rotation=-140, flip_x=True)
    s.text("Spring", 120, 130, 600, "Pacifico", 96, "#d1673d", align="center", rotation=-5)
    s.text("PLANT FAIR", 70, 280, 700, "Poppins", 100, "#23422a", weight=900, align="center")
    s.disc(190, 470, 460, "#d5e3c3")
    s.image("fern", art.plant(440, 520, "#3f8f5a", "#d1673d"), 200, 430, 440, 520)
    s.rect(0, 1010, 840, 178, "#23422a")
    s.text(
        [("Saturday 9 April", {"weight": 700}), ", ten till four\nBring a cutting, take one home"],
        70,
        1052,
        700,
        "Lato",
        34,
        "#eef3e6",
        align="center",
        line_height=1.4,
    )


@sample(900, 1260, "#f7ead7")
def tea_poster_zh(s: Sketch) -> None:
    s.image("mountains", art.hills(900, 620, "#f7ead7", "#f3d9b8", "#35524a"), 0, 640, 900, 620, opacity=0.9)
    s.text("春日茶会", 80, 130, 740, "Noto Sans CJK SC", 160, "#26332f", weight=700)
    s.text(
        "一杯清茶，半日闲情。\n欢迎来山间小院，品尝今年的新茶。",
        88,
        370,
        720,
        "Noto Sans CJK SC",
        38,
        "#55625c",
        line_height=1.6,
    )
    s.rect(88, 540, 120, 8, "#b5342a")
    s.text("四月六日 · Spring tea gathering", 88, 575, 700, "Lato", 32, "#b5342a")
    s.rect(740, 60, 100, 100, "#b5342a", rotation=8, radius=10)
    s.text("茶", 740, 68, 100, "Noto Sans CJK SC", 68, "#f7ead7", align="center", rotation=8)


@sample(900, 1200, "#101d42")
def film_poster_ru(s: Sketch) -> None:
    s.image("skyline", art.city(900, 800, "#101d42", "#c8537a"), 0, 0, 900, 800)
    s.text("Ночной\nгород", 60, 110, 640, "PT Serif", 140, "#ffffff", weight=700, line_height=1)
    s.rect(-40, 760, 980, 110, "#ffd166", rotation=-4)
    s.text("ФЕСТИВАЛЬ КОРОТКОГО МЕТРА", 30, 788, 840, "Lato", 44, "#101d42", weight=900, align="center", rotation=-4)
    s.text(
        "Двадцать фильмов о тех, кто не спит. Показы идут на крыше до самого рассвета.",
        60,
        950,
        520,
        "Lato",
        32,
        "#dfe4f5",
        line_height=1.35,
    )
    s.text([("21", {"size": 110}), "\nиюня"], 620, 925, 220, "PT Serif", 48, "#ffd166", align="right", line_height=1.05)


@sample(800, 1120, "#fffaf0")
def cafe_menu(s: Sketch) -> None:
    s.rect(0, 0, 800, 330, "#3b2418")
    s.image("latte", art.cup(340, 340, "#7fb7a4"), 500, 70, 340, 340, rotation=25)
    s.text("Café Añejo", 60, 80, 460, "Pacifico", 76, "#ffe8c2")
    s.text("ROASTED HERE SINCE 1998", 64, 220, 440, "Lato", 22, "#d9a96b", letter_spacing=3)
    drinks = (
        ("Espresso", "short and dark", "2.40"),
        ("Cortado", "cut with warm milk", "2.90"),
        ("Café crème", "long and gentle", "3.30"),
        ("Cold brew", "steeped overnight", "3.80"),
    )
    for row, (name, note, price) in enumerate(drinks):
        y = 450 + row * 135
        s.text(
            [(name, {"weight": 700}), (f"  {note}", {"italic": True, "size": 26, "color": "#8a6f5c"})],
            60,
            y,
            560,
            "PT Serif",
            42,
            "#3b2418",
        )
        s.text(price, 620, y + 4, 120, "Space Mono", 36, "#b4532a", align="right")
        s.rect(60, y + 88, 680, 2, "#e2d2bd")
    s.text("Oat milk at no charge ☕", 60, 1020, 680, "Lato", 28, "#8a6f5c", align="center")
