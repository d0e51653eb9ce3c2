"""New words that suit almost any design."""

HEADLINES = (
    "Welcome", "New season", "Just arrived", "Open today", "Coming soon", "Save the date", "Made for you", "Hello",
    "A fresh start", "Back again", "See you there", "Something new", "The best is yet to come", "Worth the wait",
    "Good things ahead", "Our story so far", "Come and see for yourself", "Now open", "Start here", "Big news",
)  # fmt: skip
LABELS = (
    "Join", "Go", "New", "Start", "Sign up", "Join us", "See more", "Book now", "Explore", "Learn more", "Get started",
    "Find out more", "Count me in", "Take a look", "Try it today", "Get in touch",
)  # fmt: skip
LINES = (
    "All welcome", "Free entry", "Ask us", "Since 1998", "New this year", "Open every day", "Places are limited",
    "Tell your friends", "For a short time only", "Details on our website", "More news next week", "Made with care",
    "Questions? Just ask our team", "Thank you for your support", "We look forward to seeing you",
    "Everything you need, all in one place", "Write to us and we will reply within a day",
    "Find the full details and latest news on our website",
)  # fmt: skip
STAMPS = ("New", "Draft", "Sample", "Preview", "Updated", "Thank you", "Part 2", "Last chance", "Pass it on")
# Any word of a set can stand in for another.
ALIKE = (
    ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    ("January", "February", "April", "June", "July", "August", "September", "October", "November", "December"),
    ("Spring", "Summer", "Autumn", "Winter"),
    ("Morning", "Evening", "Afternoon"),
    ("Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"),
    ("Week", "Month", "Year"),
    ("Daily", "Weekly", "Monthly"),
    ("Small", "Little", "Tiny"),
    ("Best", "Finest", "Greatest"),
    ("Festival", "Fair", "Gala"),
)
