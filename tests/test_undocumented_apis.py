"""What we use of Django and django-q2 that they do not document. An override that lost its hook would fail silently."""

import inspect

import psycopg
import pytest
from django.contrib.admin import ModelAdmin
from django.contrib.admin.widgets import AutocompleteSelect
from django.db import connection
from django.http.request import split_domain_port, validate_host
from django_q import cluster
from django_q.brokers.orm import ORM


@pytest.mark.parametrize(
    ("caller", "hook", "parameters"),
    [
        (ModelAdmin.changelist_view, ModelAdmin.response_action, "self request queryset"),
        (ModelAdmin.changelist_view, ModelAdmin.get_changelist_instance, "self request"),
        (ModelAdmin, ModelAdmin.render_change_form, "self request context add change form_url obj"),
        (ModelAdmin, ModelAdmin.get_object, "self request object_id from_field"),
        (ModelAdmin, ModelAdmin.get_action_choices, "self request default_choices"),
        (cluster.Sentinel.guard, cluster.Sentinel.reincarnate, "self process"),
        (cluster.Sentinel, cluster.Sentinel.spawn_cluster, "self"),
        (cluster.pusher, ORM.dequeue, "self"),
    ],
)
def test_a_hook_is_still_called_with_the_same_parameters(caller, hook, parameters):
    assert f".{hook.__name__}(" in inspect.getsource(caller)
    assert list(inspect.signature(hook).parameters) == parameters.split()


def test_the_cluster_starts_whichever_sentinel_its_module_holds():
    assert "target=Sentinel" in inspect.getsource(cluster.Cluster.start)
    made = inspect.getsource(cluster.Sentinel.__init__)
    assert all(
        f"self.{name} =" in made for name in ("pool", "monitor", "pusher", "task_queue", "result_queue", "event_out")
    )


def test_the_autocomplete_widget_takes_a_model_field_and_the_site():
    assert list(inspect.signature(AutocompleteSelect).parameters)[:2] == ["field", "admin_site"]


def test_hosts_are_checked_as_for_a_request():
    assert split_domain_port("Example.com:8000") == ("example.com", "8000")
    assert [validate_host(host, ["example.com"]) for host in ("example.com", "example.org")] == [True, False]


def test_the_connections_parameters_are_what_psycopg_takes(db):
    with psycopg.connect(**connection.get_connection_params()) as own:
        assert own.info.dbname == connection.settings_dict["NAME"]
