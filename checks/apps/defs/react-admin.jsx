// A blog's back office. The page of a post crashes if the post was made without its optional teaser.

import fakeRestProvider from "ra-data-fakerest";
import {
  Admin, AutocompleteInput, Create, DataTable, DateInput, Edit, EditButton, FunctionField, List, NumberInput,
  ReferenceField, ReferenceInput, Resource, SearchInput, SelectInput, Show, SimpleForm, SimpleShowLayout, TabbedForm,
  TextField, TextInput, required,
} from "react-admin";
import { createRoot } from "react-dom/client";

const CATEGORIES = ["Garden", "Kitchen", "Travel"].map((name) => ({ id: name, name }));
const TOPICS = ["Compost", "Sourdough", "Night trains", "Pruning", "Pickles", "Ferries", "Seed trays", "Stock", "Hostels", "Frost", "Jam", "Maps"];

const posts = TOPICS.map((topic, index) => ({
  id: index + 1,
  title: `Notes on ${topic}`,
  teaser: `A few words about ${topic}.`,
  category: CATEGORIES[index % 3].id,
  views: 10 * index,
  published: "2024-05-01",
}));
const comments = ["Thank you", "Not in my soil", "More of this"].map((body, index) => ({ id: index + 1, post_id: index + 1, body }));

const PostList = () => (
  <List filters={[<SearchInput source="q" alwaysOn key="q" />]}>
    <DataTable rowClick="show">
      {["id", "title", "category", "views", "published"].map((source) => <DataTable.Col source={source} key={source} />)}
      <DataTable.Col><EditButton /></DataTable.Col>
    </DataTable>
  </List>
);

const PostForm = () => (
  <TabbedForm>
    <TabbedForm.Tab label="Summary">
      <TextInput source="title" validate={required()} />
      <TextInput source="teaser" multiline />
    </TabbedForm.Tab>
    <TabbedForm.Tab label="Details">
      <SelectInput source="category" choices={CATEGORIES} validate={required()} />
      <NumberInput source="views" />
      <DateInput source="published" />
    </TabbedForm.Tab>
  </TabbedForm>
);

const PostShow = () => (
  <Show>
    <SimpleShowLayout>
      <TextField source="title" />
      <FunctionField label="Teaser" render={(post) => post.teaser.slice(0, 40)} />
      <TextField source="category" />
    </SimpleShowLayout>
  </Show>
);

const CommentList = () => (
  <List>
    <DataTable>
      <DataTable.Col source="post_id"><ReferenceField source="post_id" reference="posts" /></DataTable.Col>
      <DataTable.Col source="body" />
    </DataTable>
  </List>
);

const CommentForm = () => (
  <SimpleForm>
    <ReferenceInput source="post_id" reference="posts"><AutocompleteInput validate={required()} /></ReferenceInput>
    <TextInput source="body" validate={required()} />
  </SimpleForm>
);

const page = (Page, Form) => <Page><Form /></Page>;

createRoot(document.getElementById("root")).render(
  <Admin dataProvider={fakeRestProvider({ posts, comments })} disableTelemetry>
    <Resource name="posts" list={PostList} show={PostShow} create={page(Create, PostForm)} edit={page(Edit, PostForm)} />
    <Resource name="comments" list={CommentList} create={page(Create, CommentForm)} edit={page(Edit, CommentForm)} />
  </Admin>,
);
