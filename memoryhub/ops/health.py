from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from core.api import problems


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return problems.respond(problems.document(503, "The database is not answering."))
    return JsonResponse({"status": "ok"})
