"""How the browser's own requests arrive and are answered.

Plots and sections bypass Dash's callbacks, whose dispatch and React render cost more than a refit does.
"""

from typing import Any, TypeVar

import flask
import orjson
from pydantic import BaseModel, ValidationError

from fitlens.errors import InputError

M = TypeVar("M", bound=BaseModel)
api = flask.Blueprint("api", __name__)


def received(model: type[M]) -> M:
    return model.model_validate_json(flask.request.get_data())


def reply(content: Any, status: int = 200) -> flask.Response:
    return flask.Response(
        orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), status, mimetype="application/json"
    )


@api.errorhandler(InputError)
def refuse(error: InputError) -> flask.Response:
    return reply({"error": str(error)}, 400)


@api.errorhandler(ValidationError)
def misunderstand(error: ValidationError) -> flask.Response:
    first = error.errors()[0]
    return reply(
        {"error": f"The request is not valid ({'.'.join(map(str, first['loc']))}: {first['msg']})."}, 400
    )
