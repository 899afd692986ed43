def add_one(page):
    page.click("#add")
