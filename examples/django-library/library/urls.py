from django.shortcuts import get_object_or_404, render
from django.urls import path

from library.models import Book


def shelf(request):
    return render(request, "shelf.html", {"books": Book.objects.all()})


def borrow(request, number):
    book = get_object_or_404(Book, pk=number, copies__gt=0)
    book.copies -= 1
    book.save()
    return render(request, "borrowed.html", {"book": book, "days": 14})


urlpatterns = [path("", shelf), path("borrow/<int:number>", borrow)]
