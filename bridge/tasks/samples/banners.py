"""Banners, from wide headers to thin web strips."""

from bridge.tasks import artwork as art
from bridge.tasks.samples.sketch import Sketch, sample


@sample(728, 90, "#12263a")
def leaderboard_banner(s: Sketch) -> None:
    s.image("planet", art.planet(150, 150, "#7bdff2", "#3a6ea5"), -10, -22, 150, 150)
    s.text(["Backups that ", ("just work", {"color": "#7bdff2"})], 150, 12, 400, "Poppins", 30, "#ffffff", weight=700)
    s.text("Your first 100 GB are free, for ever", 150, 53, 400, "Lato", 17, "#c5d5e4")
    s.button("Try it", 580, 22, 126, 46, "#f4a259", "#12263a", radius=8)


@sample(160, 600, "#fff3d6")
def skyscraper_banner(s: Sketch) -> None:
    s.image("lemon", art.citrus(200, 200, "#f7c815"), -20, -60, 200, 200, rotation=15)
    s.text("FRESH EVERY DAY", 14, 170, 132, "Bebas Neue", 56, "#2b4d2c", align="center", line_height=0.95)
    s.text("Fruit boxes from farms near you", 16, 350, 128, "Lato", 18, "#4d4636", align="center", line_height=1.3)
    s.button("Order", 22, 450, 116, 44, "#2b4d2c", "#ffffff", radius=22)
    s.image("grapefruit", art.citrus(130, 130, "#f2545b"), 60, 520, 130, 130, rotation=-30)


@sample(320, 50, "#e63946")
def mobile_banner(s: Sketch) -> None:
    s.image("record", art.record(140, 140, "#ffd166"), -12, -10, 70, 70)
    s.text(["3 months of music ", ("free", {"weight": 900, "color": "#ffd166"})], 68, 14, 190, "Lato", 17, "#ffffff")
    s.button("Play", 258, 9, 54, 32, "#ffffff", "#e63946", radius=4)


@sample(2000, 500, "#20123a")
def festival_header(s: Sketch) -> None:
    s.image("lights", art.glow(1200, 300, "#20123a", "#ff6b6b", "#4ecdc4", "#8338ec"), 0, 0, 2000, 500)
    s.image("confetti", art.confetti(1600, 400, "#ffe66d", "#ffffff", "#4ecdc4"), 0, 0, 2000, 500, opacity=0.6)
    s.text(
        "SOUND & COLOUR", 300, 90, 1400, "Bebas Neue", 230, "#ffffff", align="center", letter_spacing=10, line_height=1
    )
    s.rect(640, 340, 720, 80, "#ffe66d", rotation=-2)
    s.text(
        "3–5 August · Riverside Park", 640, 354, 720, "Poppins", 42, "#20123a", weight=600, align="center", rotation=-2
    )
    s.text("2027", -10, 220, 200, "Space Mono", 52, "#ffffff", align="center", rotation=-90, opacity=0.8)


@sample(1200, 400, "#f1faee")
def library_banner_he(s: Sketch) -> None:
    s.image("valley", art.hills(480, 400, "#a8dadc", "#fdf0d5", "#1d3557"), 0, 0, 480, 400, flip_x=True)
    s.text("שבוע הספר", 540, 55, 600, "Noto Sans Hebrew", 96, "#1d3557", weight=700, align="right")
    s.text("מאות ספרים חדשים, עד 40% הנחה!", 540, 190, 600, "Noto Sans Hebrew", 36, "#457b9d", align="right")
    s.button("Book week", 920, 280, 220, 64, "#e63946", "#ffffff", radius=10)


@sample(1280, 720, "#111111")
def video_thumbnail_ja(s: Sketch) -> None:
    s.image("night", art.city(1280, 720, "#1b1f4b", "#ff7b54"), 0, 0, 1280, 720)
    s.rect(-60, 90, 880, 190, "#ffdd00", rotation=-3)
    s.text("東京の夜さんぽ", 50, 118, 760, "Noto Sans CJK JP", 104, "#111111", weight=700, rotation=-3)
    s.text(
        ["A ", ("12 km", {"color": "#ffdd00"}), " night walk"],
        60,
        310,
        800,
        "Poppins",
        72,
        "#ffffff",
        weight=800,
        italic=True,
    )
    s.disc(1080, 520, 150, "#e5202e")
    s.text("4K", 1080, 553, 150, "Poppins", 70, "#ffffff", weight=700, align="center")
